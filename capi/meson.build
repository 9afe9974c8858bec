capi_sources = files(
  'arrow.cpp',
  'arrow_conn.cpp',
  'block.cpp',
  'builder.cpp',
  'cancel.cpp',
  'cell.cpp',
  'conn.cpp',
  'error.cpp',
  'feed.cpp',
  'framing.cpp',
  'insert.cpp',
  'loop.cpp',
  'options.cpp',
  'pool.cpp',
  'query.cpp',
  'reader.cpp',
  'result.cpp',
  'server.cpp',
  'text.cpp',
  'type.cpp',
  'version.cpp',
  'writer.cpp',
)

# How each of our shared libraries exports the symbols of its version script, and no others.
export_rules = {}
foreach name : ['capi', 'adbc']
  script = meson.project_source_root() / name / 'exports.map'
  if system == 'linux'
    # nodelete: a name lookup's thread, or a batch, may outlive dlclose.
    rules = {'link_args': ['-Wl,--version-script=' + script, '-Wl,-z,nodelete'], 'link_depends': script}
  elif system == 'darwin' and cpp.get_linker_id() == 'ld.zigcc'
    # It takes no such list, and meson does not tell it the name by which programs load the library.
    file = name == 'capi' ? 'libchnative.' + version_parts[0] : 'libadbc_driver_chnative'
    rules = {'link_args': ['-Wl,-install_name,@rpath/' + file + '.dylib']}
  else
    symbols = custom_target(
      input: script,
      output: name + (system == 'windows' ? '.def' : '.exp'),
      command: [find_program('convert_exports.py'), '@INPUT@', '@OUTPUT@'],
    )
    if system == 'windows'
      rules = {'vs_module_defs': symbols}
    else
      rules = {'link_args': ['-Wl,-exported_symbols_list,' + symbols.full_path()], 'link_depends': symbols}
    endif
  endif
  export_rules += {name: rules}
endforeach

# A wheel holds no links, so there the library has one name, inside the package.
if get_option('wheel')
  python = import('python').find_installation()
  placement = {'install_dir': python.get_install_dir(pure: false, subdir: 'chnative')}
else
  placement = {'version': meson.project_version(), 'soversion': version_parts[0]}
endif
libchnative = shared_library(
  'chnative',
  capi_sources,
  include_directories: core_includes,
  link_with: core_parts,
  dependencies: system_libraries,
  # The ABI check reads the entry points' types from their debug information.
  cpp_args: get_option('tests') and not meson.is_cross_build() ? ['-g'] : [],
  install: true,
  kwargs: placement + export_rules['capi'],
)

chnative_dep = declare_dependency(include_directories: public_includes, link_with: libchnative)

# The core and the C API together, linked statically: for the unit tests and fuzzers.
internal_dep = declare_dependency(
  link_with: static_library('capi', objects: libchnative.extract_all_objects(recursive: false), build_by_default: false),
  dependencies: core_dep,
)
