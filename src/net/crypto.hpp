#pragma once

#include "protocol/session.hpp"

namespace chn {

// SHA-256 from mbedTLS, and the kernel's random bytes.
std::shared_ptr<LoginCrypto> system_crypto();

} // namespace chn
