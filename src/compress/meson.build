sources = files(
  'city_hash.cpp',
  'codec.cpp',
  'frame.cpp',
  'frame_reader.cpp',
  'frame_writer.cpp',
  'lz4_decoder.cpp',
  'lz4_encoder.cpp',
  'read_ahead.cpp',
  'workers.cpp',
)
