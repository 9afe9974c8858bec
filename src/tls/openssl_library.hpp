#pragma once

// What the files of the OpenSSL back end share.
// OpenSSL keeps a queue of errors for each thread, which the host may use too. Ours never stay in it.

#include "tls/credentials.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace chn {

template <auto release>
struct OpenSslRelease {
    void operator()(auto *object) const { release(object); }
};

template <class T, auto release>
using OpenSslPtr = std::unique_ptr<T, OpenSslRelease<release>>;

using OpenSslCertificate = OpenSslPtr<X509, X509_free>;

// For the result of a function that fails only when it has no memory.
template <class T>
T *allocated(T *object) {
    if (object != nullptr) return object;
    ERR_clear_error();
    throw std::bad_alloc();
}

// The reason of the first error in the queue, which it empties.
std::string take_openssl_error();
// Fails with that reason, unless a call that sets something up has succeeded.
void check_openssl(bool succeeded);

// Null for bytes that are no certificate.
OpenSslCertificate parse_certificate(std::string_view der);

// Has `context` present the client's certificate, once its key has been checked.
void use_own_certificate(SSL_CTX *context, const TlsCredentials &credentials);

// The trusted roots. OpenSSL 3.0 takes longer to parse a system's bundle than for many handshakes, so only
// their names are parsed at first, and a root itself when a server's chain names it. Thread-safe.
class OpenSslRoots {
public:
    explicit OpenSslRoots(const Certificates &roots);

    // Adds to `store` the roots that have this name.
    void add_named(const X509_NAME *name, X509_STORE *store) const;

private:
    struct Root {
        OpenSslPtr<X509_NAME, X509_NAME_free> subject;
        std::string der;
    };
    std::vector<Root> roots_;
};

} // namespace chn
