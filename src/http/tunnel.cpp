#include "http/tunnel.hpp"

#include "http/refusal.hpp"
#include "http/request_head.hpp"

namespace chn {

ProxyTunnel::ProxyTunnel(std::string_view host, std::string_view authorization)
    : request_(concat("CONNECT ", host, " HTTP/1.1\r\n")) {
    append_header(request_, "Host", host);
    if (!authorization.empty()) append_header(request_, "Proxy-Authorization", authorization);
    request_ += "\r\n";
}

bool ProxyTunnel::open(Transport &proxy) {
    while (has_unsent()) {
        const Bytes rest = as_bytes(request_);
        const size_t count = proxy.send({&rest, 1});
        if (count == 0) return false;
        request_.erase(0, count);
    }
    while (parser_.head() == nullptr) {
        const size_t parsed = parser_.parse(reply_.bytes()).count;
        reply_.consume(parsed);
        if (parsed != 0) continue;
        const Transport::Received received = proxy.receive(reply_.space());
        reply_.commit(received.count);
        if (received.count != 0) continue;
        if (!received.closed) return false;
        fail(CHN_ERR_NETWORK, "the proxy closed the connection before it had answered CONNECT");
    }
    if (const ResponseHead &head = *parser_.head(); head.status / 100 != 2) {
        throw http_status_error(head, "the proxy answered CONNECT with HTTP status " + head.status_text());
    }
    // In TLS the client speaks first, so nothing of the host's can be here yet.
    if (reply_.available() != 0) fail(CHN_ERR_PROTOCOL, "the proxy sent more than its answer to CONNECT");
    return true;
}

} // namespace chn
