sources = files(
  'convert.cpp',
  'escape.cpp',
  'formatter.cpp',
  'json_check.cpp',
  'number.cpp',
  'object.cpp',
  'parse_value.cpp',
  'scalars.cpp',
)
