#pragma once

// Reads the file that ssh_key_file names. No error shows any of its content.

#include "auth/ssh_private_key.hpp"

namespace chn {

// Reads a private key in any format of ssh-keygen's, or a .pub file. Fails with CHN_ERR_OPTION.
SshKey read_ssh_key_file(const std::string &path);

} // namespace chn
