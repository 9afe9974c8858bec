#pragma once

// Signs a login's challenge with an SSH key: from a file, through an agent, or by the caller's callback.
// Which of them it is gets decided once, when the signer is made.

#include "session/config.hpp"

#include <chnative/options.h>

namespace chn {

struct SshOptions {
    std::string key_file;     // a private key; one that cannot sign here is looked for in the agent
    std::string agent_socket; // empty for $SSH_AUTH_SOCK
    bool legacy_signature = false;

    // From chn_options_set_signer, in place of the file.
    std::string public_key;
    chn_sign_fn sign = nullptr;
    std::shared_ptr<void> sign_context;
};

// Null if the options ask for no SSH login. Reads the key, and fails with CHN_ERR_OPTION if it cannot sign.
// The signer is thread-safe. It blocks while an agent signs, for `agent_timeout_ms` at most unless that is 0.
std::shared_ptr<SshSigner> make_ssh_signer(const SshOptions &options, int64_t agent_timeout_ms);

} // namespace chn
