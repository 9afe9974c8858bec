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
