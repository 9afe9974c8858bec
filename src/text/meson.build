sources = files(
  'escape.cpp',
  'formatter.cpp',
  'object.cpp',
  'scalars.cpp',
)
