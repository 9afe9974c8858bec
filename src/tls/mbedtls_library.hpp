#pragma once

// What every user of mbedTLS needs, across its versions 2.28, 3.6 and 4.

#include "tls/crypto.hpp"

#include <mbedtls/md.h>
#include <mbedtls/version.h>

#include <mutex>

// Only version 3 takes a generator in its key functions.
#if MBEDTLS_VERSION_MAJOR == 3
#define CHN_KEY_RANDOM , fill_with_entropy, nullptr
#else
#define CHN_KEY_RANDOM
#endif

namespace chn {

// Held around calls into mbedTLS. It locks only where mbedTLS was built without locks of its own.
std::unique_lock<std::recursive_mutex> lock_tls_library();

// The same, for what may be the first call: from version 3, keys and hashes need PSA to have been started.
std::unique_lock<std::recursive_mutex> enter_tls_library();

// An mbedTLS object between its init and its free.
template <class T, void (*init)(T *), void (*release)(T *)>
class TlsObject {
public:
    TlsObject() { init(&value_); }
    TlsObject(const TlsObject &) = delete;
    TlsObject &operator=(const TlsObject &) = delete;
    ~TlsObject() {
        const auto lock = lock_tls_library();
        release(&value_);
    }

    T *get() { return &value_; }

private:
    T value_;
};

std::string tls_error_text(int code);
mbedtls_md_type_t digest_type(Hash hash);

} // namespace chn
