# A folder may use only those before it. Each sets `sources`, and is a library of its own so that a unity build
# makes one unit of it.
core_parts = []
folders = ['base', 'types', 'sql', 'columns', 'values', 'builder', 'compress', 'native', 'arrow']
folders += ['session', 'tcp', 'http', 'os', 'tls', 'auth', 'client', 'server']
foreach folder : folders
  subdir(folder)
  if sources.length() > 0
    core_parts += static_library(
      folder,
      sources,
      include_directories: core_includes,
      dependencies: folder in ['os', 'tls', 'auth'] ? system_libraries : [lz4, zstd, zlib, threads, cctz],
      gnu_symbol_visibility: 'inlineshidden',
      pic: true,
    )
  endif
endforeach

# For the unit tests and fuzzers, which reach below the C API.
core_dep = declare_dependency(
  include_directories: core_includes,
  link_with: core_parts,
  dependencies: system_libraries,
)
