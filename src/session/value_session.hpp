#pragma once

// Gives values one meaning over both protocols. It binds parameters, converts the blocks of an insert, and
// tells each block its session's zone. For that it may run statements of its own before the caller's: one
// that asks for the zone, and one that describes a table.

#include "session/session.hpp"

namespace chn {

std::unique_ptr<Session> make_value_session(std::unique_ptr<Session> protocol, const Limits &limits);

} // namespace chn
