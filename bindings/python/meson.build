# The Python package: in a wheel with the library inside, and otherwise in libdir/python beside it.
if get_option('wheel')
  package_parent = python.get_install_dir(pure: false)
  python_headers = python.dependency(required: false)
else
  package_parent = get_option('libdir') / 'python'
  python_headers = dependency('python3', version: '>=3.10', method: 'pkg-config', required: false)
endif
if not python_headers.found() or not cpp.has_header('Python.h', dependencies: python_headers)
  error('Python.h is missing. On Debian or Ubuntu: sudo apt install python3-dev')
endif

# The library is beside the module in a wheel, and otherwise two folders up. This is not install_rpath, which
# a meson before 1.6 does not pass on to a wheel.
search_paths = ['-Wl,-rpath,' + own_folder] + (get_option('wheel') ? [] : ['-Wl,-rpath,' + own_folder / '../..'])
# Only on Windows does a module link with Python.
on_windows = system == 'windows'
python_api = python_headers.partial_dependency(compile_args: true, includes: true, link_args: on_windows)

shared_module(
  '_native',
  files('native/module.cpp', 'native/read_layouts.cpp', 'native/read_scalars.cpp', 'native/writer.cpp'),
  name_prefix: '',
  name_suffix: on_windows ? 'pyd' : 'abi3.so',
  cpp_args: ['-DPy_LIMITED_API=0x030A0000'] + cpp.get_supported_arguments('-fno-plt'),
  gnu_symbol_visibility: 'hidden',
  dependencies: [chnative_dep, python_api.as_system()],
  install: true,
  install_dir: package_parent / 'chnative',
  link_args: on_windows ? [] : search_paths,
)
install_subdir('chnative', install_dir: package_parent, exclude_directories: ['__pycache__', 'sqlalchemy/__pycache__'])
