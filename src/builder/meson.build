sources = files(
  'buffers.cpp',
  'builder.cpp',
  'check.cpp',
  'dictionary.cpp',
  'key_index.cpp',
  'move_rows.cpp',
  'rows.cpp',
  'slot.cpp',
)
