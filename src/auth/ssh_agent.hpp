#pragma once

// Signing by an SSH agent, for keys that we cannot use ourselves. Each signature has a connection of its own.

#include "auth/ssh_wire.hpp"

namespace chn {

// Has the agent at a Unix socket sign `data`, and returns the signature blob. It blocks, for `timeout_ms` at
// most unless that is 0.
std::string sign_with_ssh_agent(const std::string &socket_path, const SshPublicKey &key,
                                std::string_view data, int64_t timeout_ms);

} // namespace chn
