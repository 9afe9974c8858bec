sources = files(
  'column.cpp',
  'copy.cpp',
)
