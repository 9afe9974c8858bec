#pragma once

// What the connections made from one set of TLS options share. Thread-safe, and usable in a forked child.
// A session is offered only to the host that it came from, and only under the credentials that verified it.

#include "tls/backend.hpp"

#include <map>

namespace chn {

class TlsContext {
public:
    explicit TlsContext(const TlsOptions &options);

    TlsBackend &backend() { return *backend_; }
    TlsPeer peer(const std::string &host) const;

    // The newest session of `host`; empty if there is none to offer.
    std::string session(const std::string &host);
    void keep_session(const std::string &host, std::string session);
    void stop_resuming(const std::string &host);

private:
    struct Resumption {
        std::string session;
        bool stopped = false;
    };

    std::unique_ptr<TlsBackend> backend_;
    std::string server_name_;
    std::string roots_origin_;
    bool has_client_certificate_ = false;
    bool serves_ = false;
    std::map<std::string, Resumption> resumptions_; // under lock_shared_state()
};

} // namespace chn
