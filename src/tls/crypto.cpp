#include "tls/crypto.hpp"

#include "os/system.hpp"
#include "tls/mbedtls_library.hpp"

namespace chn {
namespace {

class SystemCrypto final : public LoginCrypto {
public:
    std::string random_bytes(size_t count) override {
        std::string bytes(count, '\0');
        if (!fill_with_random({reinterpret_cast<uint8_t *>(bytes.data()), count})) {
            fail(CHN_ERR_INTERNAL, "the kernel gave no random bytes");
        }
        return bytes;
    }

    std::string sha256(std::string_view data) override { return digest(Hash::sha256, data); }
};

} // namespace

std::shared_ptr<LoginCrypto> system_crypto() {
    return std::make_shared<SystemCrypto>();
}

std::string digest(Hash hash, std::string_view data) {
    const auto lock = enter_mbedtls();
    const mbedtls_md_info_t *info = mbedtls_md_info_from_type(digest_type(hash));
    std::array<uint8_t, MBEDTLS_MD_MAX_SIZE> sum{};
    if (mbedtls_md(info, as_bytes(data).data(), data.size(), sum.data()) != 0) {
        fail(CHN_ERR_INTERNAL, "mbedTLS could not compute a SHA-2 hash");
    }
    return std::string(as_text(Bytes(sum).first(mbedtls_md_get_size(info))));
}

} // namespace chn
