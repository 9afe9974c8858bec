sources = files(
  'option_table.cpp',
  'option_values.cpp',
  'options.cpp',
  'url.cpp',
)
