# Each NAME is a libFuzzer target in NAME.cpp, perhaps with seeds in corpus/NAME and a NAME.dict.
fuzz_targets = [
  'arrow',
  'blocks',
  'calls',
  'frames',
  'framing',
  'http',
  'lz4',
  'packets',
  'requests',
  'sql',
  'ssh_key',
  'type_binary',
  'type_text',
  'url',
  'values',
]

foreach name : fuzz_targets
  executable('fuzz_' + name, name + '.cpp', dependencies: internal_dep, link_args: '-fsanitize=fuzzer')
endforeach
