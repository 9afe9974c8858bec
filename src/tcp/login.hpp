#pragma once

#include "session/protocol.hpp"
#include "tcp/packets/hello.hpp"
#include "tcp/packets/query.hpp"

namespace chn {

// How a client proves who it is: by a password, a JWT, an SSH key or a cluster's secret.
class Login {
public:
    // `config` must outlive the login. Fails if it asks for more than one way, or one past max_revision.
    explicit Login(const SessionConfig &config);

    ClientHello hello() const;

    bool uses_ssh() const { return config_.credentials.ssh_signer != nullptr; }
    std::string answer_challenge(std::string_view challenge) const;

    // With a cluster's secret, the Hello proves nothing: each request is signed.
    bool uses_secret() const { return !config_.credentials.cluster_secret.empty(); }
    std::string sign_query(const Request &request, const ClientInfo &client, const ServerInfo &server) const;
    std::string sign(std::string_view subject, const ServerInfo &server) const;

private:
    const SessionConfig &config_;
    std::string salt_;
};

} // namespace chn
