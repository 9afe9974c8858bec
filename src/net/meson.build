sources = files(
  'crypto.cpp',
  'tls.cpp',
  'tls_context.cpp',
)
