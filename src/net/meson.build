sources = files(
  'tls.cpp',
  'tls_context.cpp',
)
