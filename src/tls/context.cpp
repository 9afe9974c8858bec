#include "tls/context.hpp"

#include "base/platform.hpp"
#include "os/process.hpp"

namespace chn {

TlsContext::TlsContext(const TlsOptions &options)
    : server_name_(options.server_name), serves_(options.serves) {
    const TlsCredentials credentials = read_tls_credentials(options);
    roots_origin_ = credentials.roots.origin;
    has_client_certificate_ = !credentials.chain.der.empty();
    if (options.library != TlsLibrary::mbedtls) backend_ = make_openssl_backend(credentials);
    if (!backend_ && options.library == TlsLibrary::openssl) {
        fail(CHN_ERR_OPTION,
             "the option chn.tls_library is openssl, but libchnative was built without OpenSSL");
    }
    if (!backend_) backend_ = make_mbedtls_backend(credentials);
}

TlsPeer TlsContext::peer(const std::string &host) const {
    if (serves_) return {"", "", "", false, true};
    std::string name = server_name_.empty() ? host : server_name_;
    if (name.ends_with('.')) name.pop_back();
    // OpenSSL would take no name for any name, and a leading dot for any name under that domain.
    if (name.empty() || name.starts_with('.')) {
        fail(CHN_ERR_OPTION, "TLS needs a host name to verify, and ", in_quotes(name),
             " is none (see tls_server_name)");
    }
    const std::string without_zone = name.substr(0, name.find('%'));
    return {name, ip_address_bytes(without_zone), roots_origin_, has_client_certificate_};
}

std::string TlsContext::session(const std::string &host) {
    const auto lock = lock_shared_state();
    const Resumption &resumption = resumptions_[host];
    return resumption.stopped ? "" : resumption.session;
}

void TlsContext::keep_session(const std::string &host, std::string session) {
    const auto lock = lock_shared_state();
    resumptions_[host].session = std::move(session);
}

void TlsContext::stop_resuming(const std::string &host) {
    const auto lock = lock_shared_state();
    resumptions_[host].stopped = true;
}

std::shared_ptr<TlsContext> make_tls_context(const TlsOptions &options) {
    return std::make_shared<TlsContext>(options);
}

} // namespace chn
