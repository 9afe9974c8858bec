#include "tls/tls_context.hpp"

#include "base/error.hpp"

#include <cerrno>
#include <cstdlib>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace chn {
namespace {

// Forward secrecy and authenticated encryption only. mbedTLS runs ChaCha20 faster than AES, even with AES-NI.
constexpr int tls_suites[] = {
#ifdef MBEDTLS_SSL_PROTO_TLS1_3
    MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS1_3_AES_128_GCM_SHA256,
    MBEDTLS_TLS1_3_AES_256_GCM_SHA384,
#endif
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
    MBEDTLS_TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
    MBEDTLS_TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
    0,
};

constexpr const char *system_root_files[] = {
    "/etc/ssl/certs/ca-certificates.crt", // Debian, Arch, Alpine
    "/etc/pki/tls/certs/ca-bundle.crt",   // Fedora, RHEL
    "/etc/ssl/ca-bundle.pem",             // SUSE
    "/etc/ssl/cert.pem",
};

void check_tls_setup(int code) {
    if (code != 0) fail(CHN_ERR_TLS, "cannot set up TLS: ", tls_error_text(code));
}

std::string system_roots_file() {
    const char *chosen = secure_getenv("SSL_CERT_FILE");
    if (chosen != nullptr && *chosen != '\0') return chosen;
    for (const char *path : system_root_files) {
        if (access(path, R_OK) == 0) return path;
    }
    fail(CHN_ERR_TLS, "this system has no trusted certificates: install ca-certificates, or set tls_ca_file");
}

// mbedTLS's own error does not tell why a file could not be read.
void require_tls_file(std::string_view option, const std::string &path) {
    struct stat status{};
    const bool readable = access(path.c_str(), R_OK) == 0 && stat(path.c_str(), &status) == 0;
    if (readable && !S_ISDIR(status.st_mode)) return;
    const std::string cause = std::generic_category().message(readable ? EISDIR : errno);
    fail(CHN_ERR_TLS, "cannot read ", option, " ", in_quotes(path), ": ", cause);
}

void load_certificates(mbedtls_x509_crt *chain, std::string_view option, const std::string &path) {
    require_tls_file(option, path);
    // A positive result counts certificates of a bundle that were skipped, which is usual.
    const int code = mbedtls_x509_crt_parse_file(chain, path.c_str());
    if (code < 0) {
        fail(CHN_ERR_TLS, option, " ", in_quotes(path),
             " holds no usable certificate: ", tls_error_text(code));
    }
}

} // namespace

TlsContext::TlsContext(const TlsOptions &options) : server_name_(options.server_name) {
    const auto lock = enter_tls_library();
    mbedtls_ssl_config *config = config_.get();
    check_tls_setup(mbedtls_ssl_config_defaults(config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM,
                                                MBEDTLS_SSL_PRESET_DEFAULT));
#if MBEDTLS_VERSION_MAJOR < 3
    mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3, MBEDTLS_SSL_MINOR_VERSION_3);
#endif
#if MBEDTLS_VERSION_MAJOR < 4
    mbedtls_ssl_conf_rng(config, fill_with_entropy, nullptr);
#endif
    mbedtls_ssl_conf_ciphersuites(config, tls_suites);
    mbedtls_ssl_conf_authmode(config, options.verify ? MBEDTLS_SSL_VERIFY_REQUIRED : MBEDTLS_SSL_VERIFY_NONE);
    if (options.verify) load_roots(options.ca_file);
    if (!options.cert_file.empty() || !options.key_file.empty()) load_client_certificate(options);
}

void TlsContext::load_roots(const std::string &ca_file) {
    roots_file_ = ca_file.empty() ? system_roots_file() : ca_file;
    load_certificates(roots_.get(), ca_file.empty() ? "the system's CA file" : "tls_ca_file", roots_file_);
    mbedtls_ssl_conf_ca_chain(config_.get(), roots_.get(), nullptr);
}

void TlsContext::load_client_certificate(const TlsOptions &options) {
    if (options.cert_file.empty()) fail(CHN_ERR_OPTION, "tls_key_file needs tls_cert_file");
    load_certificates(certificate_.get(), "tls_cert_file", options.cert_file);

    const std::string &path = options.key_file.empty() ? options.cert_file : options.key_file;
    require_tls_file("tls_key_file", path);
    const char *password = options.key_password.empty() ? nullptr : options.key_password.c_str();
    const int code = mbedtls_pk_parse_keyfile(key_.get(), path.c_str(), password CHN_KEY_RANDOM);
    if (code == MBEDTLS_ERR_PK_PASSWORD_REQUIRED || code == MBEDTLS_ERR_PK_PASSWORD_MISMATCH) {
        fail(CHN_ERR_TLS, "the key in ", in_quotes(path), " is encrypted, and tls_key_password is ",
             password == nullptr ? "not set" : "wrong");
    }
    if (code != 0) {
        fail(CHN_ERR_TLS, in_quotes(path), " holds no RSA or ECDSA key that mbedTLS " MBEDTLS_VERSION_STRING,
             " can read (see tls_key_file and tls_key_password): ", tls_error_text(code));
    }
    if (mbedtls_pk_check_pair(&certificate_.get()->pk, key_.get() CHN_KEY_RANDOM) != 0) {
        fail(CHN_ERR_TLS, "the key in ", in_quotes(path), " does not belong to the certificate in ",
             in_quotes(options.cert_file));
    }
    check_tls_setup(mbedtls_ssl_conf_own_cert(config_.get(), certificate_.get(), key_.get()));
    has_client_certificate_ = true;
}

std::shared_ptr<TlsContext> make_tls_context(const TlsOptions &options) {
    return std::make_shared<TlsContext>(options);
}

} // namespace chn
