# The ADBC driver lies beside the library, and its manifest where driver managers look.
if get_option('wheel')
  driver_folder = python.get_install_dir(pure: false, subdir: 'chnative')
  # A wheel cannot know where it will be. The loader takes this from Python's driver manager, in the same place.
  folder_in_manifest = '$ORIGIN/../chnative'
  manifest_folder = get_option('datadir') / 'etc/adbc/drivers'
else
  driver_folder = get_option('libdir')
  folder_in_manifest = get_option('prefix') / driver_folder
  manifest_folder = get_option('sysconfdir') / 'adbc/drivers'
endif

driver_exports = meson.current_source_dir() / 'exports.map'
shared_library(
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
  # nodelete: a batch may be released after its driver.
  link_args: ['-Wl,--version-script=' + driver_exports, '-Wl,-z,nodelete']
  + (get_option('prefix') == '/usr' and not get_option('wheel') ? [] : ['-Wl,-rpath,$ORIGIN']),
  link_depends: driver_exports,
  install: true,
  install_dir: driver_folder,
)

configure_file(
  input: 'chnative.toml.in',
  output: 'chnative.toml',
  configuration: {'version': meson.project_version(), 'folder': folder_in_manifest},
  install_dir: manifest_folder,
)
