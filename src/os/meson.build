sources = files(
  'descriptor.cpp',
  'event_loop.cpp',
  'process.cpp',
  'resolver.cpp',
  'socket.cpp',
  'ticker.cpp',
  'wait.cpp',
)
