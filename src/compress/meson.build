sources = files(
  'city_hash.cpp',
  'codec.cpp',
  'frame.cpp',
  'frame_reader.cpp',
  'frame_writer.cpp',
)
