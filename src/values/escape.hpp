#pragma once

#include "base/buffer.hpp"

namespace chn {

// With the backslash escapes of TabSeparated, which are also those of a quoted string.
void append_escaped(Buffer &out, std::string_view text);

// The inside of a JSON string. Like the server, it lets invalid UTF-8 through.
void append_json_escaped(Buffer &out, std::string_view text);

} // namespace chn
