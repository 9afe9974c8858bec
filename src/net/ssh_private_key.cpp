#include "net/ssh_private_key.hpp"

#include "net/crypto.hpp"
#include "net/tls_context.hpp"

#include <mbedtls/asn1.h>
#include <mbedtls/ecp.h>
#include <mbedtls/pk.h>
#include <mbedtls/rsa.h>

#include <algorithm>

namespace chn {
namespace {

struct SshCurve {
    std::string_view name;
    mbedtls_ecp_group_id group;
    Hash hash;
    mbedtls_md_type_t digest_type;

    std::string key_type() const { return concat("ecdsa-sha2-", name); }
};

constexpr SshCurve ssh_curves[] = {
    {"nistp256", MBEDTLS_ECP_DP_SECP256R1, Hash::sha256, MBEDTLS_MD_SHA256},
    {"nistp384", MBEDTLS_ECP_DP_SECP384R1, Hash::sha384, MBEDTLS_MD_SHA384},
    {"nistp521", MBEDTLS_ECP_DP_SECP521R1, Hash::sha512, MBEDTLS_MD_SHA512},
};

// Room for a signature or a public key of the largest RSA size.
using SshScratch = std::array<uint8_t, 2 * MBEDTLS_MPI_MAX_SIZE + 64>;

void check_ssh_key(int code) {
    if (code != 0) fail(CHN_ERR_OPTION, "mbedTLS cannot use the key in ssh_key_file: ", tls_error_text(code));
}

// The two members of a DER SEQUENCE of INTEGERs, as mpints, which have the same content.
std::array<std::string, 2> der_integer_pair(MutableBytes der) {
    uint8_t *next = der.data();
    const uint8_t *end = next + der.size();
    size_t size = 0;
    check_ssh_key(mbedtls_asn1_get_tag(&next, end, &size, MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE));
    std::array<std::string, 2> integers;
    for (std::string &integer : integers) {
        check_ssh_key(mbedtls_asn1_get_tag(&next, end, &size, MBEDTLS_ASN1_INTEGER));
        integer = ssh_string(as_text({next, size}));
        next += size;
    }
    return integers;
}

class MbedSshKey final : public SshPrivateKey {
public:
    void import_rsa(SshReader &fields);
    void import_ecdsa(const SshCurve &curve, SshReader &fields);
    bool import_pem(const std::string &text);

    SshPublicKey public_key();
    std::string sign(std::string_view data) override;

private:
    TlsObject<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free> key_;
    const SshCurve *curve_ = nullptr; // null for RSA
    std::mutex signing_;              // mbedTLS keeps blinding values and tables in a key
};

void MbedSshKey::import_rsa(SshReader &fields) {
    const Bytes n = as_bytes(fields.string());
    const Bytes e = as_bytes(fields.string());
    const Bytes d = as_bytes(fields.string());
    fields.string(); // the inverse of q
    const Bytes p = as_bytes(fields.string());
    const Bytes q = as_bytes(fields.string());
    check_ssh_key(mbedtls_pk_setup(key_.get(), mbedtls_pk_info_from_type(MBEDTLS_PK_RSA)));
    mbedtls_rsa_context *rsa = mbedtls_pk_rsa(*key_.get());
    check_ssh_key(mbedtls_rsa_import_raw(rsa, n.data(), n.size(), p.data(), p.size(), q.data(), q.size(),
                                         d.data(), d.size(), e.data(), e.size()));
    // This bounds the sizes too, so it goes before any arithmetic on them.
    check_ssh_key(mbedtls_rsa_check_pubkey(rsa));
    check_ssh_key(mbedtls_rsa_complete(rsa));
    check_ssh_key(mbedtls_rsa_check_privkey(rsa));
}

void MbedSshKey::import_ecdsa(const SshCurve &curve, SshReader &fields) {
    fields.string(); // the curve's name
    fields.string(); // the public point
    const Bytes secret = as_bytes(fields.string());
    curve_ = &curve;
    check_ssh_key(mbedtls_pk_setup(key_.get(), mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)));
    check_ssh_key(
        mbedtls_ecp_read_key(curve.group, mbedtls_pk_ec(*key_.get()), secret.data(), secret.size()));
}

bool MbedSshKey::import_pem(const std::string &text) {
    const uint8_t *pem = as_bytes(text).data();
#if MBEDTLS_VERSION_MAJOR >= 3
    const int code =
        mbedtls_pk_parse_key(key_.get(), pem, text.size() + 1, nullptr, 0, fill_with_entropy, nullptr);
#else
    const int code = mbedtls_pk_parse_key(key_.get(), pem, text.size() + 1, nullptr, 0);
#endif
    if (code != 0) return false;
    if (mbedtls_pk_get_type(key_.get()) == MBEDTLS_PK_RSA) return true;
#if MBEDTLS_VERSION_MAJOR >= 3
    const mbedtls_ecp_group_id group = mbedtls_pk_ec(*key_.get())->MBEDTLS_PRIVATE(grp).id;
#else
    const mbedtls_ecp_group_id group = mbedtls_pk_ec(*key_.get())->grp.id;
#endif
    curve_ = std::ranges::find(ssh_curves, group, &SshCurve::group);
    return curve_ != std::end(ssh_curves);
}

SshPublicKey MbedSshKey::public_key() {
    SshScratch scratch{};
    uint8_t *start = scratch.data() + scratch.size();
    const int size = mbedtls_pk_write_pubkey(&start, scratch.data(), key_.get());
    check_ssh_key(std::min(size, 0));
    const MutableBytes written(start, static_cast<size_t>(size));
    if (curve_ != nullptr) {
        const std::string type = curve_->key_type();
        return {type, ssh_string(type) + ssh_string(curve_->name) + ssh_string(as_text(written))};
    }
    const auto [n, e] = der_integer_pair(written);
    return {"ssh-rsa", ssh_string("ssh-rsa") + e + n};
}

std::string MbedSshKey::sign(std::string_view data) {
    const std::string hash = digest(curve_ != nullptr ? curve_->hash : Hash::sha256, data);
    const mbedtls_md_type_t type = curve_ != nullptr ? curve_->digest_type : MBEDTLS_MD_SHA256;
    const std::scoped_lock own_lock(signing_);
    const auto library_lock = lock_tls_library();
    SshScratch scratch{};
    size_t size = 0;
#if MBEDTLS_VERSION_MAJOR >= 3
    check_ssh_key(mbedtls_pk_sign(key_.get(), type, as_bytes(hash).data(), hash.size(), scratch.data(),
                                  scratch.size(), &size, fill_with_entropy, nullptr));
#else
    check_ssh_key(mbedtls_pk_sign(key_.get(), type, as_bytes(hash).data(), hash.size(), scratch.data(), &size,
                                  fill_with_entropy, nullptr));
#endif
    const MutableBytes signature(scratch.data(), size);
    if (curve_ == nullptr) return ssh_string("rsa-sha2-256") + ssh_string(as_text(signature));
    const auto [r, s] = der_integer_pair(signature);
    return ssh_string(curve_->key_type()) + ssh_string(r + s);
}

} // namespace

std::shared_ptr<SshPrivateKey> import_openssh_key(const SshPublicKey &public_key, SshReader &fields) {
    const auto lock = lock_tls_library();
    auto key = std::make_shared<MbedSshKey>();
    if (public_key.type == "ssh-rsa") {
        key->import_rsa(fields);
        return key;
    }
    const auto *curve = std::ranges::find(ssh_curves, public_key.type, &SshCurve::key_type);
    if (curve == std::end(ssh_curves)) return nullptr;
    key->import_ecdsa(*curve, fields);
    return key;
}

std::optional<SshKey> import_pem_key(const std::string &text) {
    const auto lock = lock_tls_library();
    auto key = std::make_shared<MbedSshKey>();
    if (!key->import_pem(text)) return std::nullopt;
    return SshKey{key->public_key(), key};
}

} // namespace chn
