sources = files(
  'block.cpp',
  'column.cpp',
  'copy.cpp',
  'select.cpp',
)
