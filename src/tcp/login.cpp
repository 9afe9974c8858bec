#include "tcp/login.hpp"

#include "base/error.hpp"
#include "tcp/packets/fields.hpp"

#include <chnative/version.h>

namespace chn {

Login::Login(const SessionConfig &config) : config_(config) {
    const Credentials &credentials = config.credentials;
    std::string ways;
    size_t count = 0;
    const auto note = [&](bool chosen, std::string_view way) {
        if (chosen) ways += concat(count++ == 0 ? "" : " and ", way);
    };
    note(!credentials.password.empty(), "a password");
    note(!credentials.jwt.empty(), "a JWT");
    note(uses_ssh(), "an SSH key");
    note(uses_secret(), "a cluster secret");
    if (count > 1) fail(CHN_ERR_OPTION, "a login takes one proof, but the options give ", ways);

    if (uses_ssh()) require_gate(config.max_revision, Gate::ssh_authentication, "SSH keys");
    if (uses_secret()) {
        if (credentials.cluster.empty()) fail(CHN_ERR_OPTION, "a cluster secret needs the cluster's name");
        require_gate(config.max_revision, Gate::interserver_secret, "cluster secrets");
        constexpr size_t salt_size = 32;
        salt_ = config.crypto->random_bytes(salt_size);
    }
}

ClientHello Login::hello() const {
    const Credentials &credentials = config_.credentials;
    ClientHello hello;
    hello.name = config_.client_name;
    hello.version_major = CHN_VERSION_MAJOR;
    hello.version_minor = CHN_VERSION_MINOR;
    hello.revision = config_.max_revision.number();
    hello.database = config_.database;
    if (uses_secret()) {
        hello.user = interserver_user;
        hello.cluster = credentials.cluster;
        hello.salt = salt_;
    } else if (uses_ssh()) {
        hello.user = concat(ssh_user_prefix, credentials.user);
    } else if (!credentials.jwt.empty()) {
        hello.user = jwt_user;
        hello.password = credentials.jwt;
    } else {
        hello.user = credentials.user;
        hello.password = credentials.password;
    }
    return hello;
}

std::string Login::answer_challenge(std::string_view challenge) const {
    const Credentials &credentials = config_.credentials;
    return credentials.ssh_signer->sign(
        concat(config_.max_revision.number(), config_.database, credentials.user, challenge));
}

std::string Login::sign_query(const Request &request, const ClientInfo &client,
                              const ServerInfo &server) const {
    std::string subject = concat(request.sql, request.query_id, client.initial_user_of(request));
    if (server.negotiated.has(Gate::external_roles)) subject += encoded_names(request.external_roles);
    if (request.current_roles) subject += encoded_names(*request.current_roles);
    return sign(subject, server);
}

std::string Login::sign(std::string_view subject, const ServerInfo &server) const {
    const std::string nonce = server.negotiated.has(Gate::interserver_nonce) ? concat(server.nonce) : "";
    return config_.crypto->sha256(concat(salt_, nonce, config_.credentials.cluster_secret, subject));
}

} // namespace chn
