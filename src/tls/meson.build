sources = files(
  'context.cpp',
  'credentials.cpp',
  'crypto.cpp',
  'der.cpp',
  'failures.cpp',
  'mbedtls_backend.cpp',
  'mbedtls_library.cpp',
  'name_constraints.cpp',
  'transport.cpp',
)
sources += openssl.found() ? files('openssl_backend.cpp', 'openssl_library.cpp') : files('without_openssl.cpp')
