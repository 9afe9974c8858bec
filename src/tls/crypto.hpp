#pragma once

#include "session/config.hpp"

namespace chn {

// SHA-256 from mbedTLS, and the kernel's random bytes.
std::shared_ptr<LoginCrypto> system_crypto();

// The kernel's random bytes, in the form of mbedTLS's callback, so that a fork duplicates no generator.
// Returns 0 on success.
int fill_with_entropy(void *unused, unsigned char *bytes, size_t count);

enum class Hash : uint8_t { sha256, sha384, sha512 };
std::string digest(Hash hash, std::string_view data);

} // namespace chn
