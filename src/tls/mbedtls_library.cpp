#include "tls/mbedtls_library.hpp"

#include <mbedtls/error.h>
#if MBEDTLS_VERSION_MAJOR >= 3
#include <psa/crypto.h>
#endif

namespace chn {

std::unique_lock<std::recursive_mutex> lock_tls_library() {
#ifdef MBEDTLS_THREADING_C
    return {};
#else
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
#endif
}

std::unique_lock<std::recursive_mutex> enter_tls_library() {
    auto lock = lock_tls_library();
#if MBEDTLS_VERSION_MAJOR >= 3
    // Once started, this returns at once. It is never freed, since the host may use mbedTLS too.
    const psa_status_t status = psa_crypto_init();
    if (status != PSA_SUCCESS) fail(CHN_ERR_TLS, "mbedTLS could not start its cryptography: status ", status);
#endif
    return lock;
}

std::string tls_error_text(int code) {
    char text[200];
    mbedtls_strerror(code, text, sizeof text);
    return text;
}

mbedtls_md_type_t digest_type(Hash hash) {
    constexpr mbedtls_md_type_t types[] = {MBEDTLS_MD_SHA256, MBEDTLS_MD_SHA384, MBEDTLS_MD_SHA512};
    return types[static_cast<size_t>(hash)];
}

} // namespace chn
