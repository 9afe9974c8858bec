#pragma once

#include "tls/mbedtls_library.hpp"
#include "tls/tls.hpp"

#include <mbedtls/ssl.h>

namespace chn {

class TlsContext {
public:
    explicit TlsContext(const TlsOptions &options);

    const mbedtls_ssl_config *config() { return config_.get(); }
    const std::string &server_name() const { return server_name_; }
    // The file of trusted roots; empty if nothing is verified.
    const std::string &roots_file() const { return roots_file_; }
    bool has_client_certificate() const { return has_client_certificate_; }

private:
    using Certificates = TlsObject<mbedtls_x509_crt, mbedtls_x509_crt_init, mbedtls_x509_crt_free>;

    void load_roots(const std::string &ca_file);
    void load_client_certificate(const TlsOptions &options);

    std::string server_name_;
    std::string roots_file_;
    bool has_client_certificate_ = false;
    Certificates roots_;
    Certificates certificate_;
    TlsObject<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free> key_;
    TlsObject<mbedtls_ssl_config, mbedtls_ssl_config_init, mbedtls_ssl_config_free> config_;
};

} // namespace chn
