#pragma once

#include "client/host_ranking.hpp"
#include "os/process.hpp"
#include "session/session.hpp"

namespace chn {

// What the connections that are made from one set of options share. Thread-safe.
class ClientContext {
public:
    // Reads the certificates and keys that the options name.
    explicit ClientContext(Options options);

    const Options &options() const { return options_; }
    const std::vector<Host> &hosts() const { return hosts_; }
    HostRanking &ranking() { return ranking_; }
    // Null without TLS.
    const std::shared_ptr<TlsContext> &tls() const { return tls_; }
    MemoryPtr memory();

    bool speaks_http() const { return options_.protocol == ProtocolChoice::http; }
    // Null unless sockets go to a proxy, and not to the hosts.
    const HttpProxy *proxy() const { return speaks_http() && options_.proxy ? &*options_.proxy : nullptr; }

    // A session of the options' protocol with `host`, in its handshake.
    std::unique_ptr<Session> make_session(const Host &host);

    // For sessions that are made from now on.
    void set_credentials(const Options &options);
    bool has_cluster_secret() const;
    // Whether requests carry anything that tells who makes them.
    bool has_login() const;

private:
    SessionConfig session_config();
    HttpConfig http_config(const Host &host) const;

    const Options options_;
    const std::vector<Host> hosts_;
    const std::shared_ptr<TlsContext> tls_;
    HostRanking ranking_;

    // Under lock_shared_state()
    std::shared_ptr<const Credentials> credentials_;
    MemoryPtr memory_;
    ProcessStamp memory_process_;
};

using ClientContextPtr = std::shared_ptr<ClientContext>;

} // namespace chn
