sources = files(
  'ssh_agent.cpp',
  'ssh_key_der.cpp',
  'ssh_key_file.cpp',
  'ssh_private_key.cpp',
  'ssh_signer.cpp',
  'ssh_wire.cpp',
)
