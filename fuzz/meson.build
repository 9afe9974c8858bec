# Each NAME is a libFuzzer target in NAME.cpp, with its seeds in corpus/NAME and perhaps a NAME.dict.
fuzz_targets = [
  'blocks',
  'frames',
  'framing',
  'http',
  'lz4',
  'packets',
  'type_binary',
  'type_text',
  'url',
]

foreach name : fuzz_targets
  executable('fuzz_' + name, name + '.cpp', dependencies: internal_dep, link_args: '-fsanitize=fuzzer')
endforeach
