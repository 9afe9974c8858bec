#pragma once

#include "base/bytes.hpp"

#include <optional>
#include <string>

namespace chn {

void append_base64(std::string &to, Bytes bytes);

// Decodes groups of four characters into three bytes each, and stops before the first group that is padded,
// incomplete or not base64. Returns the number of groups. `to` has room for all that `text` could hold.
size_t decode_base64_groups(Bytes text, uint8_t *to);

// The same without vector instructions.
size_t decode_base64_groups_portably(Bytes text, uint8_t *to);

// A whole text with its padding; nothing if it is malformed.
std::optional<std::string> decode_base64(std::string_view text);

} // namespace chn
