#pragma once

// SSH's keys and signatures to and from DER, the one form that every version of mbedTLS takes and gives.
// Only sizes are checked here. Whether the numbers make a key is for the importer to find out.

#include "auth/ssh_wire.hpp"
#include "tls/crypto.hpp"

namespace chn {

struct SshCurve {
    std::string_view name;
    std::string_view object_id;
    size_t secret_bytes;
    Hash hash;

    std::string key_type() const { return concat("ecdsa-sha2-", name); }
};

// Null unless the type is that of an ECDSA key.
const SshCurve *curve_of_key_type(std::string_view type);

// PKCS#1 and SEC 1, from the fields that follow the key's type in an OpenSSH file.
std::string rsa_key_as_der(SshReader &fields);
std::string ecdsa_key_as_der(const SshCurve &curve, SshReader &fields);

// From a SubjectPublicKeyInfo. Nothing for a key of a kind that SSH lacks.
std::optional<SshPublicKey> ssh_public_key_from_der(std::string_view der);

std::string ssh_ecdsa_signature_from_der(std::string_view der);

} // namespace chn
