#pragma once

#include "http/response_parser.hpp"
#include "session/transport.hpp"

namespace chn {

// Asks an HTTP proxy, with CONNECT, to pass bytes on to a host.
class ProxyTunnel {
public:
    // `authorization` may be empty.
    ProxyTunnel(std::string_view host, std::string_view authorization);

    // Returns true once the tunnel is open. Until then, wait to read, and also to write if has_unsent().
    bool open(Transport &proxy);
    bool has_unsent() const { return !request_.empty(); }

private:
    std::string request_;
    Input reply_;
    ResponseParser parser_;
};

} // namespace chn
