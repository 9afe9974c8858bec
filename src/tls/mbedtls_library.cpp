#include "tls/mbedtls_library.hpp"

#include "os/process.hpp"
#include "os/system.hpp"

#include <mbedtls/error.h>
#if MBEDTLS_VERSION_MAJOR >= 3
#include <psa/crypto.h>
#endif

#include <atomic>

// Only version 3 takes a generator in all its key functions.
#if MBEDTLS_VERSION_MAJOR == 3
#define CHN_KEY_RANDOM , fill_with_entropy, nullptr
#else
#define CHN_KEY_RANDOM
#endif

namespace chn {
namespace {

#if (MBEDTLS_VERSION_MAJOR == 3 && MBEDTLS_VERSION_NUMBER < 0x03060600) ||                                   \
    (MBEDTLS_VERSION_MAJOR == 4 && MBEDTLS_VERSION_MINOR == 0)
// TLS 1.3 takes its keys from one generator, which these versions let a fork duplicate. They have no call to
// reseed it, and restarting it would destroy the host's keys, but it reseeds itself after so many requests.
// Requests fail at once if it has not been started, and then there is nothing to duplicate.
void reseed_inherited_generator() {
#ifdef MBEDTLS_CTR_DRBG_RESEED_INTERVAL
    constexpr int reseed_interval = MBEDTLS_CTR_DRBG_RESEED_INTERVAL;
#else
    constexpr int reseed_interval = 10'000;
#endif
    static const ProcessStamp starts_counting_forks;
    static std::atomic<int64_t> forks_when_seeded{-1};
    const int64_t forks = ProcessStamp::forks_so_far();
    if (forks_when_seeded == forks) return;
    for (int request = 0; request <= reseed_interval; request++) {
        uint8_t byte = 0;
        const psa_status_t status = psa_generate_random(&byte, 1);
        if (status == PSA_ERROR_BAD_STATE) break;
        if (status != PSA_SUCCESS)
            fail(CHN_ERR_TLS, "mbedTLS could not reseed its generator: status ", status);
    }
    forks_when_seeded = forks;
}
#else
// Version 2 takes every random byte from our callback, and the newest versions notice a fork themselves.
void reseed_inherited_generator() {}
#endif

} // namespace

std::unique_lock<std::recursive_mutex> lock_mbedtls() {
#ifdef MBEDTLS_THREADING_C
    return {};
#else
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
#endif
}

std::unique_lock<std::recursive_mutex> enter_mbedtls() {
    auto lock = lock_mbedtls();
    reseed_inherited_generator();
#if MBEDTLS_VERSION_MAJOR >= 3
    // Once started, this returns at once. It is never freed, since the host may use mbedTLS too.
    const psa_status_t status = psa_crypto_init();
    if (status != PSA_SUCCESS) fail(CHN_ERR_TLS, "mbedTLS could not start its cryptography: status ", status);
#endif
    return lock;
}

int fill_with_entropy(void * /*unused*/, unsigned char *bytes, size_t count) {
    return fill_with_random({bytes, count}) ? 0 : -1;
}

std::string mbedtls_error_text(int code) {
    char text[200];
    mbedtls_strerror(code, text, sizeof text);
    return text;
}

mbedtls_md_type_t digest_type(Hash hash) {
    constexpr mbedtls_md_type_t types[] = {MBEDTLS_MD_SHA256, MBEDTLS_MD_SHA384, MBEDTLS_MD_SHA512};
    return types[static_cast<size_t>(hash)];
}

int MbedKey::parse(const std::string &bytes, bool is_pem, const std::string &password) {
    const auto lock = enter_mbedtls();
    const size_t size = bytes.size() + (is_pem ? 1 : 0); // mbedTLS knows PEM by its NUL
    return mbedtls_pk_parse_key(get(), as_bytes(bytes).data(), size,
                                password.empty() ? nullptr : as_bytes(password).data(),
                                password.size() CHN_KEY_RANDOM);
}

int MbedKey::sign(Hash hash, std::string_view data, std::string &signature) {
    const auto lock = enter_mbedtls();
    const std::string sum = digest(hash, data);
    std::array<uint8_t, MBEDTLS_PK_SIGNATURE_MAX_SIZE> room{};
    size_t size = 0;
#if MBEDTLS_VERSION_MAJOR >= 3
    const int code = mbedtls_pk_sign(get(), digest_type(hash), as_bytes(sum).data(), sum.size(), room.data(),
                                     room.size(), &size CHN_KEY_RANDOM);
#else
    const int code = mbedtls_pk_sign(get(), digest_type(hash), as_bytes(sum).data(), sum.size(), room.data(),
                                     &size, fill_with_entropy, nullptr);
#endif
    if (code == 0) signature = as_text({room.data(), size});
    return code;
}

bool MbedKey::is_whole() {
    const auto lock = lock_mbedtls();
    constexpr std::string_view data = "a trial signature";
    const std::string sum = digest(Hash::sha256, data);
    std::string signature;
    return sign(Hash::sha256, data, signature) == 0 &&
           mbedtls_pk_verify(get(), MBEDTLS_MD_SHA256, as_bytes(sum).data(), sum.size(),
                             as_bytes(signature).data(), signature.size()) == 0;
}

bool MbedKey::belongs_to(mbedtls_pk_context &public_key) {
    const auto lock = lock_mbedtls();
    return mbedtls_pk_check_pair(&public_key, get() CHN_KEY_RANDOM) == 0;
}

} // namespace chn
