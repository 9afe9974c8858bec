#include "client/client_context.hpp"

#include "http/http_protocol.hpp"
#include "tcp/tcp_protocol.hpp"
#include "tls/crypto.hpp"

namespace chn {

ClientContext::ClientContext(Options options)
    : options_(std::move(options)), hosts_(options_.endpoints()),
      tls_(options_.secure ? make_tls_context(options_.tls) : nullptr),
      ranking_(hosts_.size(), options_.host_order, options_.host_backoff.ms) {
    set_credentials(options_);
}

void ClientContext::set_credentials(const Options &options) {
    Credentials credentials = options.credentials;
    credentials.ssh_signer = make_ssh_signer(options.ssh, options_.handshake_timeout.ms);
    auto replacement = std::make_shared<const Credentials>(std::move(credentials));
    const auto lock = lock_shared_state();
    credentials_.swap(replacement);
}

bool ClientContext::has_cluster_secret() const {
    const auto lock = lock_shared_state();
    return !credentials_->cluster_secret.empty();
}

bool ClientContext::has_login() const {
    const auto lock = lock_shared_state();
    return credentials_->user != Credentials().user || !credentials_->password.empty() ||
           !credentials_->jwt.empty() || !options_.http.headers.empty() ||
           !options_.http.session_id.empty() || !options_.tls.cert_file.empty() ||
           !options_.tls.cert_pem.empty();
}

MemoryPtr ClientContext::memory() {
    MemoryPtr parents;
    const auto lock = lock_shared_state();
    // A thread that the child lacks may have held the parent's lock on it.
    if (memory_ == nullptr || memory_process_.inherited()) {
        parents =
            std::exchange(memory_, std::make_shared<Memory>(options_.max_free_bytes, options_.allocator));
        memory_process_ = {};
    }
    return memory_;
}

SessionConfig ClientContext::session_config() {
    const auto credentials = [&] {
        const auto lock = lock_shared_state();
        return credentials_;
    }();
    SessionConfig config = wire_config(options_);
    config.credentials = *credentials;
    config.database = options_.database;
    config.client_name = options_.client_name;
    config.client_hostname = options_.client_hostname.empty() ? host_name() : options_.client_hostname;
    config.os_user = options_.os_user;
    config.quota_key = options_.quota_key;
    config.memory = memory();
    config.crypto = system_crypto();
    return config;
}

std::unique_ptr<Session> ClientContext::make_session(const Host &host) {
    const SessionConfig config = session_config();
    return std::make_unique<Session>(speaks_http() ? make_http_protocol(config, http_config(host))
                                                   : make_tcp_protocol(config),
                                     config, options_.settings);
}

HttpConfig ClientContext::http_config(const Host &host) const {
    HttpConfig http = options_.http;
    http.host = host.text();
    http.is_secure = options_.secure;
    http.through_proxy = proxy() != nullptr && !options_.secure;
    if (http.through_proxy) http.proxy_authorization = proxy()->authorization;
    return http;
}

} // namespace chn
