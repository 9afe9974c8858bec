#pragma once

#include "http/config.hpp"
#include "session/session.hpp"

namespace chn {

// A session over HTTP/1.1. It outlives its sockets, and asks for another with Advance::needs_transport.
std::unique_ptr<Session> make_http_session(SessionConfig config, HttpConfig http);

} // namespace chn
