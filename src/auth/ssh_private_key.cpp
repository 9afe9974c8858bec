#include "auth/ssh_private_key.hpp"

#include "auth/ssh_key_der.hpp"
#include "tls/mbedtls_library.hpp"

#include <mbedtls/pk.h>

#include <algorithm>

namespace chn {
namespace {

// Room for a signature or a public key of the largest RSA size.
using SshScratch = std::array<uint8_t, 2 * MBEDTLS_PK_SIGNATURE_MAX_SIZE + 64>;

void check_ssh_key(int code) {
    if (code != 0) fail(CHN_ERR_OPTION, "mbedTLS cannot use the key in ssh_key_file: ", tls_error_text(code));
}

class MbedSshKey final : public SshPrivateKey {
public:
    // Takes DER, or PEM text with its NUL. Returns mbedTLS's code.
    int parse(Bytes bytes);
    // Nothing for a key of a kind that SSH lacks.
    std::optional<SshPublicKey> public_key();
    std::string sign(std::string_view data) override;

    const SshCurve *curve = nullptr; // null for RSA

private:
    TlsObject<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free> key_;
    std::mutex signing_; // mbedTLS keeps blinding values and tables in a key
};

int MbedSshKey::parse(Bytes bytes) {
    const auto lock = enter_tls_library();
    return mbedtls_pk_parse_key(key_.get(), bytes.data(), bytes.size(), nullptr, 0 CHN_KEY_RANDOM);
}

std::optional<SshPublicKey> MbedSshKey::public_key() {
    const auto lock = lock_tls_library();
    SshScratch scratch{};
    const int size = mbedtls_pk_write_pubkey_der(key_.get(), scratch.data(), scratch.size());
    check_ssh_key(std::min(size, 0));
    return ssh_public_key_from_der(as_text(Bytes(scratch).last(static_cast<size_t>(size))));
}

std::string MbedSshKey::sign(std::string_view data) {
    const Hash kind = curve != nullptr ? curve->hash : Hash::sha256;
    const std::string text = digest(kind, data);
    const Bytes hash = as_bytes(text);
    const std::scoped_lock own_lock(signing_);
    const auto library_lock = lock_tls_library();
    SshScratch scratch{};
    size_t size = 0;
#if MBEDTLS_VERSION_MAJOR >= 3
    check_ssh_key(mbedtls_pk_sign(key_.get(), digest_type(kind), hash.data(), hash.size(), scratch.data(),
                                  scratch.size(), &size CHN_KEY_RANDOM));
#else
    check_ssh_key(mbedtls_pk_sign(key_.get(), digest_type(kind), hash.data(), hash.size(), scratch.data(),
                                  &size, fill_with_entropy, nullptr));
#endif
    const std::string_view signature = as_text({scratch.data(), size});
    if (curve == nullptr) return ssh_string("rsa-sha2-256") + ssh_string(signature);
    return ssh_string(curve->key_type()) + ssh_string(ssh_ecdsa_signature_from_der(signature));
}

} // namespace

std::shared_ptr<SshPrivateKey> import_openssh_key(const SshPublicKey &public_key, SshReader &fields) {
    const SshCurve *curve = curve_of_key_type(public_key.type);
    if (curve == nullptr && public_key.type != "ssh-rsa") return nullptr;
    auto key = std::make_shared<MbedSshKey>();
    key->curve = curve;
    const std::string der = curve != nullptr ? ecdsa_key_as_der(*curve, fields) : rsa_key_as_der(fields);
    check_ssh_key(key->parse(as_bytes(der)));
    return key;
}

std::optional<SshKey> import_pem_key(const std::string &text) {
    auto key = std::make_shared<MbedSshKey>();
    if (key->parse(as_bytes({text.c_str(), text.size() + 1})) != 0) return std::nullopt;
    std::optional<SshPublicKey> public_key = key->public_key();
    if (!public_key) return std::nullopt;
    key->curve = curve_of_key_type(public_key->type);
    return SshKey{std::move(*public_key), key};
}

} // namespace chn
