sources = files(
  'binder.cpp',
  'default_insert.cpp',
  'known_settings.cpp',
  'link.cpp',
  'literal_writer.cpp',
  'query_state.cpp',
  'reply.cpp',
  'server_codes.cpp',
  'session.cpp',
  'standing_settings.cpp',
  'table_description.cpp',
  'value_settings.cpp',
)
