#pragma once

// TLS as a Transport on top of another. This is all that the rest of the library sees of it.
// Only TLS 1.2 and later are spoken, and no byte of the caller's is sent before the handshake has ended.

#include "base/error.hpp"
#include "session/transport.hpp"

#include <string>

namespace chn {

enum class TlsLibrary : uint8_t { automatic, openssl, mbedtls };

// Each member is the option of the same name after `tls_`.
struct TlsOptions {
    TlsLibrary library = TlsLibrary::automatic;
    bool verify = true;
    std::string server_name;
    std::string ca_file; // with ca_pem also empty, the system's roots are trusted
    std::string ca_pem;
    std::string cert_file;
    std::string cert_pem;
    std::string key_file;
    std::string key_pem;
    std::string key_password;
    bool serves = false; // no option: the certificate is a listener's, and its clients have none
};

// The trusted roots, the client's certificate, and the sessions that can be resumed. Thread-safe, so that a
// pool's connections share one.
class TlsContext;
std::shared_ptr<TlsContext> make_tls_context(const TlsOptions &options);

// Thrown by a handshake that offered an earlier session and failed. Some servers give out sessions that they
// then take for an error. None is offered to that host again, so this is transient: a new connection will do.
class ResumptionFailed : public Error {
public:
    explicit ResumptionFailed(const Error &cause)
        : Error(CHN_ERR_NETWORK,
                "a TLS session could not be resumed, and no other will be tried: " + cause.message) {}
};

class TlsTransport : public Transport {
public:
    // Returns true once done. Until then, wait to read, and also to write if has_unsent().
    virtual bool handshake() = 0;
    // Tells the peer that the end is meant, if that takes no waiting. Servers log any other end as a fault.
    virtual void close() noexcept = 0;
};

// `inner` must outlive the result. `host` is verified, unless the options name another.
// The result may hold received bytes, so wait for `inner` only after a receive() that gave none.
std::unique_ptr<TlsTransport> make_tls_transport(std::shared_ptr<TlsContext> context, Transport &inner,
                                                 const std::string &host);

} // namespace chn
