#pragma once

// Where the host, the user and the password come from.

#include "options.hpp"

namespace cli {

// The URL and the flags, and from the environment what they leave out.
Options make_login_options(const Arguments &arguments);

// Opens the connection. At a terminal, a login that is refused for want of a password asks for one.
Connection log_in(const Options &options);

} // namespace cli
