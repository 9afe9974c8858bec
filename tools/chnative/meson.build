executable(
  'chnative',
  files(
    'arguments.cpp',
    'commands.cpp',
    'display.cpp',
    'files.cpp',
    'formatter.cpp',
    'interrupt.cpp',
    'main.cpp',
    'pretty.cpp',
    'printer.cpp',
    'progress.cpp',
    'zones.cpp',
  ),
  # cctz ships no pkg-config file.
  dependencies: [chnative_dep, cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')],
  # The loader's cache may not know of a library that has just been installed, or of its prefix.
  install_rpath: get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir'),
  install: true,
)
