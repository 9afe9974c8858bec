#pragma once

// The client's side of the native TCP protocol.

#include "session/protocol.hpp"

namespace chn {

// Its Hello is already in output(). Fails if the credentials or max_revision cannot work.
std::unique_ptr<Protocol> make_tcp_protocol(SessionConfig config);

} // namespace chn
