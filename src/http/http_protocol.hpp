#pragma once

// The client's side of ClickHouse's HTTP interface. It outlives its sockets, and asks for another with
// Advance::needs_transport.

#include "http/config.hpp"
#include "session/protocol.hpp"

namespace chn {

std::unique_ptr<Protocol> make_http_protocol(SessionConfig config, HttpConfig http);

} // namespace chn
