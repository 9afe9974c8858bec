#pragma once

#include <cstddef>
#include <string_view>

namespace chn {

// The bytes of the well-formed UTF-8 character that `text` starts with, or 0 if there is none.
size_t utf8_sequence_size(std::string_view text);

// How many of the first bytes are below 0x80.
size_t ascii_prefix_size(std::string_view text);

bool is_utf8(std::string_view text);

} // namespace chn
