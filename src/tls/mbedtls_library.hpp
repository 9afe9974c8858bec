#pragma once

// What every user of mbedTLS needs, alike across its versions 2.28, 3.6 and 4.
// A piece of work starts with enter_mbedtls(), and each later call into mbedTLS is under lock_mbedtls().

#include "tls/crypto.hpp"

#include <mbedtls/md.h>
#include <mbedtls/pk.h>
#include <mbedtls/version.h>

#include <mutex>

namespace chn {

// It locks only where mbedTLS was built without locks of its own.
std::unique_lock<std::recursive_mutex> lock_mbedtls();

// The same lock. It also starts mbedTLS, and sees to it that its random numbers are this process's own.
std::unique_lock<std::recursive_mutex> enter_mbedtls();

// The kernel's random bytes, in the form of mbedTLS's callback. Returns 0 on success.
int fill_with_entropy(void *unused, unsigned char *bytes, size_t count);

std::string mbedtls_error_text(int code);
mbedtls_md_type_t digest_type(Hash hash);

// An mbedTLS object between its init and its free.
template <class T, void (*init)(T *), void (*release)(T *)>
class MbedObject {
public:
    MbedObject() { init(&value_); }
    MbedObject(const MbedObject &) = delete;
    MbedObject &operator=(const MbedObject &) = delete;
    ~MbedObject() {
        const auto lock = lock_mbedtls();
        release(&value_);
    }

    T *get() { return &value_; }

private:
    T value_;
};

// An RSA or ECDSA private key. Not thread-safe, since mbedTLS keeps blinding values and tables in it.
// A result of type int is mbedTLS's code.
class MbedKey : public MbedObject<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free> {
public:
    int parse(const std::string &bytes, bool is_pem, const std::string &password = "");
    int sign(Hash hash, std::string_view data, std::string &signature);

    // Whether a signature by it verifies. Parsing does not check that its numbers belong together.
    bool is_whole();
    bool belongs_to(mbedtls_pk_context &public_key);
};

} // namespace chn
