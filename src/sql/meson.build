sources = files(
  'clauses.cpp',
  'insert.cpp',
  'markers.cpp',
  'names.cpp',
  'script.cpp',
  'secrets.cpp',
  'settings.cpp',
  'statement.cpp',
  'tokens.cpp',
)
