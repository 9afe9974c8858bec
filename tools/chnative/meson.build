if get_option('static_cli')
  linking = {'link_args': '-static'}
elif get_option('prefix') == '/usr' or system == 'windows'
  linking = {}
elif meson.is_cross_build()
  # It will be unpacked anywhere.
  linking = {'link_args': '-Wl,-rpath,' + own_folder / '..' / get_option('libdir')}
else
  # The loader's cache may not know of a library that has just been installed, or of its prefix.
  linking = {'install_rpath': get_option('prefix') / get_option('libdir')}
endif

executable(
  'chnative',
  files(
    'arguments.cpp',
    'cat.cpp',
    'client.cpp',
    'columns.cpp',
    'decompressor.cpp',
    'display.cpp',
    'formats.cpp',
    'input.cpp',
    'insert.cpp',
    'login.cpp',
    'main.cpp',
    'options.cpp',
    'output.cpp',
    system == 'windows' ? 'platform_windows.cpp' : 'platform_posix.cpp',
    'pretty.cpp',
    'printer.cpp',
    'progress.cpp',
    'query.cpp',
    'records.cpp',
    'statement.cpp',
    'text_layout.cpp',
    'text_printer.cpp',
    'text_rows.cpp',
    'value_check.cpp',
  ),
  dependencies: [get_option('static_cli') ? chnative_static_dep : chnative_dep, zlib, zstd],
  kwargs: linking,
  install: true,
)

install_man('chnative.1')
shared_data = get_option('datadir')
install_data('completions/chnative.bash', rename: 'chnative', install_dir: shared_data / 'bash-completion/completions')
install_data('completions/_chnative', install_dir: shared_data / 'zsh/site-functions')
install_data('completions/chnative.fish', install_dir: shared_data / 'fish/vendor_completions.d')
