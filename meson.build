project(
  'chnative',
  'c',
  'cpp',
  version: '1.1.0',
  license: 'Apache-2.0',
  meson_version: '>=0.63',
  default_options: ['c_std=c99', 'cpp_std=c++20', 'warning_level=2', 'buildtype=release'],
)

cpp = meson.get_compiler('cpp')
system = host_machine.system()
version_parts = meson.project_version().split('.')
if cpp.get_id() == 'clang'
  # It warns of a deprecated call inside libstdc++ 12's own stable_sort.
  add_project_arguments('-Wno-deprecated-declarations', language: 'cpp')
elif cpp.get_id() == 'gcc' and get_option('unity') != 'off'
  # It then takes each source for a header, whose anonymous types it would warn of.
  add_project_arguments('-Wno-subobject-linkage', language: 'cpp')
endif

if system == 'windows'
  add_project_arguments('-DNOMINMAX', '-DWIN32_LEAN_AND_MEAN', language: 'cpp')
endif

libuv = dependency('libuv')
lz4 = dependency('liblz4')
zstd = dependency('libzstd')
threads = dependency('threads')
# mbedTLS 2.28 ships no pkg-config files.
mbedtls = []
foreach name : ['mbedtls', 'mbedx509', 'mbedcrypto']
  found = dependency(name, method: 'pkg-config', required: false)
  mbedtls += found.found() ? found : cpp.find_library(name)
endforeach
# Nor does cctz.
cctz = cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')
openssl = dependency('openssl', version: '>=3.0', required: get_option('openssl'))
zlib = dependency('zlib')
system_libraries = [libuv, lz4, zstd, zlib, threads, mbedtls, openssl, cctz]
if system == 'windows'
  system_libraries += [cpp.find_library('ws2_32'), cpp.find_library('crypt32')]
endif

# In a search path, the folder of the file that has it.
own_folder = system == 'darwin' ? '@loader_path' : '$ORIGIN'

public_includes = include_directories('include', 'bindings/cpp')
core_includes = include_directories('include', 'src')

subdir('src')
subdir('capi')

if get_option('wheel') or get_option('python')
  subdir('bindings/python')
endif
if get_option('adbc') and not meson.is_subproject()
  subdir('adbc')
endif
if not get_option('wheel')
  subdir('packaging')
endif

if get_option('cli') and not meson.is_subproject()
  subdir('tools/chnative')
endif
if get_option('tests')
  subdir('tests')
  subdir('examples')
endif
if get_option('fuzz')
  subdir('fuzz')
endif
