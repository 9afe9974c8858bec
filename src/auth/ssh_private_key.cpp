#include "auth/ssh_private_key.hpp"

#include "auth/ssh_key_der.hpp"
#include "tls/mbedtls_library.hpp"

#include <algorithm>

namespace chn {
namespace {

void check_ssh_key(int code) {
    if (code != 0)
        fail(CHN_ERR_OPTION, "mbedTLS cannot use the key in ssh_key_file: ", mbedtls_error_text(code));
}

[[noreturn]] void fail_damaged_ssh_key() {
    fail(CHN_ERR_OPTION, "the key in ssh_key_file is damaged: its signatures do not verify");
}

// Nothing for a key of a kind that SSH lacks.
std::optional<SshPublicKey> public_half(MbedKey &key) {
    const auto lock = lock_mbedtls();
    std::array<uint8_t, 2 * MBEDTLS_PK_SIGNATURE_MAX_SIZE + 64> room{}; // for the largest RSA key
    const int size = mbedtls_pk_write_pubkey_der(key.get(), room.data(), room.size());
    check_ssh_key(std::min(size, 0));
    return ssh_public_key_from_der(as_text(Bytes(room).last(static_cast<size_t>(size))));
}

class MbedSshKey final : public SshPrivateKey {
public:
    std::string sign(std::string_view data) override {
        const std::scoped_lock lock(signing_);
        std::string signature;
        check_ssh_key(key.sign(curve != nullptr ? curve->hash : Hash::sha256, data, signature));
        if (curve == nullptr) return ssh_string("rsa-sha2-256") + ssh_string(signature);
        return ssh_string(curve->key_type()) + ssh_string(ssh_ecdsa_signature_from_der(signature));
    }

    MbedKey key;
    const SshCurve *curve = nullptr; // null for RSA

private:
    std::mutex signing_;
};

} // namespace

std::shared_ptr<SshPrivateKey> import_openssh_key(const SshPublicKey &public_key, SshReader &fields) {
    const SshCurve *curve = curve_of_key_type(public_key.type);
    if (curve == nullptr && public_key.type != "ssh-rsa") return nullptr;
    auto imported = std::make_shared<MbedSshKey>();
    imported->curve = curve;
    const std::string der = curve != nullptr ? ecdsa_key_as_der(*curve, fields) : rsa_key_as_der(fields);
    check_ssh_key(imported->key.parse(der, false));
    if (!imported->key.is_whole()) fail_damaged_ssh_key();
    // The server verifies with the public key that the file states.
    const std::optional<SshPublicKey> derived = public_half(imported->key);
    if (!derived || derived->blob != public_key.blob) fail_damaged_ssh_key();
    return imported;
}

std::optional<SshKey> import_pem_key(const std::string &text) {
    auto imported = std::make_shared<MbedSshKey>();
    if (imported->key.parse(text, true) != 0) return std::nullopt;
    std::optional<SshPublicKey> public_key = public_half(imported->key);
    if (!public_key) return std::nullopt;
    if (!imported->key.is_whole()) fail_damaged_ssh_key();
    imported->curve = curve_of_key_type(public_key->type);
    return SshKey{std::move(*public_key), imported};
}

} // namespace chn
