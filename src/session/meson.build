sources = files(
  'binder.cpp',
  'default_insert.cpp',
  'known_settings.cpp',
  'link.cpp',
  'literal_writer.cpp',
  'server_codes.cpp',
  'table_description.cpp',
  'value_session.cpp',
  'value_settings.cpp',
)
