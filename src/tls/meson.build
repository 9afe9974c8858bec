sources = files(
  'crypto.cpp',
  'mbedtls_library.cpp',
  'tls.cpp',
  'tls_context.cpp',
)
