#pragma once

// The SSH keys that sign in this process. A key is checked when it is imported, by a trial signature, so a
// damaged one is refused before any connection is made.

#include "auth/ssh_wire.hpp"

#include <memory>

namespace chn {

// An RSA or ECDSA key, which are those that mbedTLS can sign with. Thread-safe.
class SshPrivateKey {
public:
    virtual ~SshPrivateKey() = default;
    // The signature blob: the algorithm's name, and the signature.
    virtual std::string sign(std::string_view data) = 0;
};

struct SshKey {
    SshPublicKey public_key;
    std::shared_ptr<SshPrivateKey> private_key; // null if only an agent can sign
};

// From the fields that follow the key's type in an OpenSSH file. Null for a type that mbedTLS lacks.
std::shared_ptr<SshPrivateKey> import_openssh_key(const SshPublicKey &public_key, SshReader &fields);

// From PKCS#1, SEC 1 or PKCS#8 text. Nothing if it is encrypted, of another type, or no key at all.
std::optional<SshKey> import_pem_key(const std::string &text);

} // namespace chn
