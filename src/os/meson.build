sources = files(
  'descriptor.cpp',
  'event_loop.cpp',
  'listening_socket.cpp',
  'local_socket.cpp',
  'platform.cpp',
  'process.cpp',
  'resolver.cpp',
  'socket.cpp',
  'ticker.cpp',
  'system.cpp',
  'wait.cpp',
)
sources += files(system == 'linux' ? 'readiness_linux.cpp' : 'readiness_sockets.cpp')

if system == 'windows'
  sources += files('windows/process.cpp', 'windows/socket_api.cpp', 'windows/system.cpp', 'windows/zones.cpp')
  sources += custom_target(
    output: 'embedded_zones.inc',
    command: [find_program('windows/embed_zones.py'), get_option('zoneinfo'), '@OUTPUT@'],
  )
else
  sources += files('posix/process.cpp', 'posix/socket_api.cpp', 'posix/system.cpp')
endif
