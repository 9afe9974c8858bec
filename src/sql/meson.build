sources = files(
  'sql_scan.cpp',
  'statement.cpp',
)
