sources = files(
  'descriptor.cpp',
  'event_loop.cpp',
  'process.cpp',
  'resolver.cpp',
  'socket.cpp',
  'wait.cpp',
)
