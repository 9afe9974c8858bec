# What a C or C++ program needs beside the shared library: headers, the static library, and files that find them.
install_subdir('../include/chnative', install_dir: get_option('includedir'))
install_subdir('../bindings/cpp/chnative', install_dir: get_option('includedir'))

libchnative_static = static_library(
  'chnative',
  objects: libchnative.extract_all_objects(recursive: false),
  link_whole: core_parts,
  install: true,
)

# For a project that has this one as a subproject.
meson.override_dependency('chnative', chnative_dep)
chnative_static_dep = declare_dependency(
  include_directories: public_includes,
  link_with: libchnative_static,
  dependencies: system_libraries,
)
meson.override_dependency('chnative', chnative_static_dep, static: true)

# As flags and not as packages, so that users of the shared library need none of their development files.
static_needs = ['-luv', '-lcctz', '-llz4', '-lzstd', '-lz', '-lmbedtls', '-lmbedx509', '-lmbedcrypto']
static_needs += openssl.found() ? ['-lssl', '-lcrypto'] : []
static_needs += system == 'windows' ? ['-lws2_32', '-lcrypt32'] : []
static_needs += [system == 'darwin' ? '-lc++' : '-lstdc++', '-lm', '-pthread']
import('pkgconfig').generate(
  libchnative,
  description: 'ClickHouse client and Native format library',
  libraries_private: static_needs,
)

shared_libraries = {'windows': '../bin/libchnative-1.dll', 'darwin': 'libchnative.dylib'}
cmake_values = {
  'version': meson.project_version(),
  'major': version_parts[0],
  'includedir': get_option('prefix') / get_option('includedir'),
  'shared_library': shared_libraries.get(system, 'libchnative.so'),
  'static_needs': ';'.join(static_needs),
}
foreach name : ['chnative-config.cmake', 'chnative-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    install_dir: get_option('libdir') / 'cmake' / 'chnative',
  )
endforeach
