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

shared_module(
  '_native',
  files('native/module.cpp', 'native/read_layouts.cpp', 'native/read_scalars.cpp', 'native/writer.cpp'),
  name_prefix: '',
  name_suffix: 'abi3.so',
  cpp_args: ['-DPy_LIMITED_API=0x030A0000', '-fno-plt'],
  gnu_symbol_visibility: 'hidden',
  dependencies: [chnative_dep, python_headers.partial_dependency(compile_args: true, includes: true).as_system()],
  install: true,
  install_dir: package_parent / 'chnative',
  # Not install_rpath, which a meson before 1.6 does not pass on to a wheel.
  link_args: '-Wl,-rpath,' + (get_option('wheel') ? '$ORIGIN' : '$ORIGIN/../..'),
)
install_subdir('chnative', install_dir: package_parent, exclude_directories: ['__pycache__', 'sqlalchemy/__pycache__'])
