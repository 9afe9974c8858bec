#include "tls/openssl_library.hpp"

#include "tls/der.hpp"
#include "tls/failures.hpp"

#include <openssl/decoder.h>

namespace chn {
namespace {

using OpenSslKey = OpenSslPtr<EVP_PKEY, EVP_PKEY_free>;

struct PasswordRequest {
    const std::string &password;
    bool made = false;
};

// Without this callback, OpenSSL would ask on the terminal.
int give_password(char *to, int capacity, int /*for_writing*/, void *context) {
    auto &request = *static_cast<PasswordRequest *>(context);
    request.made = true;
    if (request.password.empty() || std::ssize(request.password) > capacity) return -1;
    return static_cast<int>(request.password.copy(to, request.password.size()));
}

OpenSslKey parse_private_key(const PrivateKey &key) {
    const OpenSslPtr<BIO, BIO_free> source(
        allocated(BIO_new_mem_buf(key.bytes.data(), static_cast<int>(key.bytes.size()))));
    PasswordRequest request{key.password};
    EVP_PKEY *parsed = nullptr;
    if (key.is_pem) {
        parsed = PEM_read_bio_PrivateKey(source.get(), nullptr, give_password, &request);
    } else {
        const OpenSslPtr<OSSL_DECODER_CTX, OSSL_DECODER_CTX_free> decoder(
            allocated(OSSL_DECODER_CTX_new_for_pkey(&parsed, "DER", nullptr, nullptr, EVP_PKEY_KEYPAIR,
                                                    nullptr, nullptr)));
        OSSL_DECODER_CTX_set_pem_password_cb(decoder.get(), give_password, &request);
        OSSL_DECODER_from_bio(decoder.get(), source.get());
    }
    if (parsed != nullptr) return OpenSslKey(parsed);
    const std::string detail = take_openssl_error();
    if (request.made) fail_key_password(key);
    fail_unusable_key(key, "OpenSSL", detail);
}

// Parsing does not check that a key's numbers belong together.
bool signs_verifiably(EVP_PKEY *key) {
    const Bytes data = as_bytes("a trial signature");
    const OpenSslPtr<EVP_MD_CTX, EVP_MD_CTX_free> signer(allocated(EVP_MD_CTX_new()));
    const OpenSslPtr<EVP_MD_CTX, EVP_MD_CTX_free> verifier(allocated(EVP_MD_CTX_new()));
    std::vector<uint8_t> signature(static_cast<size_t>(EVP_PKEY_get_size(key)));
    size_t size = signature.size();
    return EVP_DigestSignInit(signer.get(), nullptr, nullptr, nullptr, key) == 1 &&
           EVP_DigestSign(signer.get(), signature.data(), &size, data.data(), data.size()) == 1 &&
           EVP_DigestVerifyInit(verifier.get(), nullptr, nullptr, nullptr, key) == 1 &&
           EVP_DigestVerify(verifier.get(), signature.data(), size, data.data(), data.size()) == 1;
}

// Null for bytes that are no certificate.
X509_NAME *parse_subject(const std::string &certificate) try {
    const Bytes subject = as_bytes(CertificateParts(certificate).subject.whole);
    const uint8_t *next = subject.data();
    return d2i_X509_NAME(nullptr, &next, std::ssize(subject));
} catch (const Error &) {
    return nullptr;
}

} // namespace

std::string take_openssl_error() {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return reason != nullptr ? reason : "OpenSSL gave no reason";
}

void check_openssl(bool succeeded) {
    if (!succeeded) fail(CHN_ERR_TLS, "cannot set up TLS: ", take_openssl_error());
}

OpenSslCertificate parse_certificate(std::string_view der) {
    const uint8_t *next = as_bytes(der).data();
    return OpenSslCertificate(d2i_X509(nullptr, &next, std::ssize(der)));
}

void use_own_certificate(SSL_CTX *context, const TlsCredentials &credentials) {
    for (const std::string &der : credentials.chain.der) {
        const OpenSslCertificate certificate = parse_certificate(der);
        const bool is_own = &der == credentials.chain.der.data();
        if (!certificate || (is_own ? SSL_CTX_use_certificate(context, certificate.get())
                                    : SSL_CTX_add1_chain_cert(context, certificate.get())) != 1) {
            fail_unusable_certificates(credentials.chain, take_openssl_error());
        }
    }
    const OpenSslKey key = parse_private_key(credentials.key);
    const bool is_whole = signs_verifiably(key.get());
    const bool belongs = X509_check_private_key(SSL_CTX_get0_certificate(context), key.get()) == 1;
    ERR_clear_error();
    if (!is_whole) fail_damaged_key(credentials.key);
    if (!belongs) fail_key_of_another(credentials);
    check_openssl(SSL_CTX_use_PrivateKey(context, key.get()) == 1);
}

OpenSslRoots::OpenSslRoots(const Certificates &roots) {
    // It is usual for a bundle to hold some certificates that cannot be read.
    for (const std::string &der : roots.der) {
        decltype(Root::subject) subject(parse_subject(der));
        if (subject) roots_.push_back({std::move(subject), der});
    }
    ERR_clear_error();
    if (roots_.empty() && !roots.der.empty()) fail_unusable_certificates(roots, "its content is damaged");
}

void OpenSslRoots::add_named(const X509_NAME *name, X509_STORE *store) const {
    ERR_set_mark();
    for (const Root &root : roots_) {
        if (X509_NAME_cmp(root.subject.get(), name) != 0) continue;
        // The store ignores one that it has. One that cannot be added is not trusted, which the error says.
        if (const OpenSslCertificate certificate = parse_certificate(root.der))
            X509_STORE_add_cert(store, certificate.get());
    }
    ERR_pop_to_mark();
}

} // namespace chn
