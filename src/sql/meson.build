sources = files(
  'clauses.cpp',
  'insert.cpp',
  'markers.cpp',
  'names.cpp',
  'script.cpp',
  'settings.cpp',
  'statement.cpp',
  'tokens.cpp',
)
