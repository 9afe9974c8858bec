# One googletest executable, linked with the library's internals. `tools/dev unit` builds and runs it.
unit_sources = files(
  'base64_test.cpp',
  'conversation.cpp',
  'blocks_test.cpp',
  'cpp_binding_test.cpp',
  'cpp_values_test.cpp',
  'environment_test.cpp',
  'frames_test.cpp',
  'lz4_test.cpp',
  'packet_test.cpp',
  'pool_test.cpp',
  'scan_test.cpp',
  'session_test.cpp',
  'short_text_test.cpp',
)

executable(
  'unit_tests',
  unit_sources,
  dependencies: [internal_dep, dependency('gtest_main')],
  include_directories: public_includes,
  # The tests are not the code under test, and compile several times faster this way.
  override_options: ['optimization=0'],
  build_by_default: false,
)
