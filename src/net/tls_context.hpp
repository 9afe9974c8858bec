#pragma once

// What the TLS sources share. No other file sees mbedTLS's versions differ.

#include "net/tls.hpp"

#include <mbedtls/ssl.h>
#include <mbedtls/version.h>

#include <mutex>

namespace chn {

// An mbedTLS object between its init and its free.
template <class T, void (*init)(T *), void (*release)(T *)>
class TlsObject {
public:
    TlsObject() { init(&value_); }
    TlsObject(const TlsObject &) = delete;
    TlsObject &operator=(const TlsObject &) = delete;
    ~TlsObject();

    T *get() { return &value_; }

private:
    T value_;
};

// Held around calls into mbedTLS. It locks only where mbedTLS was built without locks of its own.
std::unique_lock<std::recursive_mutex> lock_tls_library();

template <class T, void (*init)(T *), void (*release)(T *)>
TlsObject<T, init, release>::~TlsObject() {
    const auto lock = lock_tls_library();
    release(&value_);
}

std::string tls_error_text(int code);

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
