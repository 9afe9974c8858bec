#include "tls/crypto.hpp"

#include "tls/mbedtls_library.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace chn {
namespace {

class SystemCrypto final : public LoginCrypto {
public:
    std::string random_bytes(size_t count) override {
        std::string bytes(count, '\0');
        if (fill_with_entropy(nullptr, reinterpret_cast<unsigned char *>(bytes.data()), count) != 0) {
            fail(CHN_ERR_INTERNAL, "the kernel gave no random bytes (errno ", errno, ")");
        }
        return bytes;
    }

    std::string sha256(std::string_view data) override { return digest(Hash::sha256, data); }
};

} // namespace

std::shared_ptr<LoginCrypto> system_crypto() {
    return std::make_shared<SystemCrypto>();
}

int fill_with_entropy(void *, unsigned char *bytes, size_t count) {
    constexpr size_t most_at_once = 256;
    for (size_t done = 0; done < count; done += most_at_once) {
        if (getentropy(bytes + done, std::min(count - done, most_at_once)) != 0) return -1;
    }
    return 0;
}

std::string digest(Hash hash, std::string_view data) {
    const auto lock = enter_tls_library();
    const mbedtls_md_info_t *info = mbedtls_md_info_from_type(digest_type(hash));
    std::array<uint8_t, MBEDTLS_MD_MAX_SIZE> sum{};
    if (mbedtls_md(info, as_bytes(data).data(), data.size(), sum.data()) != 0) {
        fail(CHN_ERR_INTERNAL, "mbedTLS could not compute a SHA-2 hash");
    }
    return std::string(as_text(Bytes(sum).first(mbedtls_md_get_size(info))));
}

} // namespace chn
