#pragma once

#include <cstdint>

namespace chn {

// The name of a server's error code, such as "UNKNOWN_TABLE" for 60, or nullptr if the code is not known.
const char *server_code_name(int32_t code);

} // namespace chn
