# The ADBC driver lies beside the library, and its manifest where driver managers look.
if get_option('wheel')
  driver_folder = python.get_install_dir(pure: false, subdir: 'chnative')
  # A wheel cannot know where it will be. The loader takes this from Python's driver manager, in the same place.
  folder_in_manifest = '$ORIGIN/../chnative'
  manifest_folder = get_option('datadir') / 'etc/adbc/drivers'
else
  driver_folder = get_option(system == 'windows' ? 'bindir' : 'libdir')
  folder_in_manifest = get_option('prefix') / driver_folder
  manifest_folder = get_option('sysconfdir') / 'adbc/drivers'
endif

driver_rules = export_rules['adbc']
if system != 'windows' and (get_option('prefix') != '/usr' or get_option('wheel'))
  # Not as install_rpath, since a wheel takes its files from the build folder.
  driver_rules += {'link_args': driver_rules.get('link_args', []) + ['-Wl,-rpath,' + own_folder]}
endif
driver = shared_library(
  'adbc_driver_chnative',
  files(
    'batches.cpp',
    'bound.cpp',
    'connection.cpp',
    'cursor.cpp',
    'driver.cpp',
    'failure.cpp',
    'info.cpp',
    'ingest.cpp',
    'nested.cpp',
    'objects.cpp',
    'options.cpp',
    'session.cpp',
    'small_blocks.cpp',
    'statement.cpp',
    'statistics.cpp',
  ),
  dependencies: [chnative_dep, threads],
  install: true,
  install_dir: driver_folder,
  kwargs: driver_rules,
)

configure_file(
  input: 'chnative.toml.in',
  output: 'chnative.toml',
  configuration: {'version': meson.project_version(), 'path': folder_in_manifest / import('fs').name(driver.full_path())},
  install_dir: manifest_folder,
)
