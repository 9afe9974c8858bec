#pragma once

// Hashes and random bytes for logins and query ids. Hashes come from mbedTLS, whichever library does TLS.
// Random bytes come straight from the kernel, so a forked child never repeats its parent's.

#include "session/config.hpp"

namespace chn {

std::shared_ptr<LoginCrypto> system_crypto();

enum class Hash : uint8_t { sha256, sha384, sha512 };
std::string digest(Hash hash, std::string_view data);

} // namespace chn
