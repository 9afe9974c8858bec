#pragma once

#include "session/transport.hpp"

#include <string>

namespace chn {

struct TlsOptions {
    bool verify = true;
    std::string ca_file; // empty for the system's roots
    std::string server_name;
    std::string cert_file;
    std::string key_file;
    std::string key_password;
};

// Parsed roots and client certificate. Thread-safe, so that a pool's connections share one.
class TlsContext;
std::shared_ptr<TlsContext> make_tls_context(const TlsOptions &options);

class TlsTransport : public Transport {
public:
    // Returns true once done. Until then, wait to read, and also to write if has_unsent().
    virtual bool handshake() = 0;
    // Tells the peer that the end is meant, if that takes no waiting. Servers log any other end as a fault.
    virtual void close() noexcept = 0;
};

// `inner` must outlive the result. `host` is verified, unless the options name another.
std::unique_ptr<TlsTransport> make_tls_transport(std::shared_ptr<TlsContext> context, Transport &inner,
                                                 const std::string &host);

} // namespace chn
