sources = files(
  'crypto.cpp',
  'ssh_agent.cpp',
  'ssh_key_file.cpp',
  'ssh_private_key.cpp',
  'ssh_signer.cpp',
  'ssh_wire.cpp',
  'tls.cpp',
  'tls_context.cpp',
)
