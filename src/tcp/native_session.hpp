#pragma once

#include "session/session.hpp"

namespace chn {

// A session of the native TCP protocol, with its Hello already in output(). Fails if the credentials or
// max_revision cannot work.
std::unique_ptr<Session> make_native_session(SessionConfig config);

} // namespace chn
