sources = files(
  'buffer.cpp',
  'error.cpp',
  'input.cpp',
  'json.cpp',
  'limits.cpp',
  'memory.cpp',
  'output.cpp',
  'scan.cpp',
  'utf8.cpp',
)
