#pragma once

// Values with items, from text. Both fail with CHN_ERR_VALUE.

#include "values/value.hpp"

namespace chn {

// The literal of an Array, Tuple or Map as the server writes it, such as [('a', NULL)], or the same in JSON.
// `type` is for the message.
Value parse_literal(std::string_view text, const Type &type);

// A JSON document: each object is a map.
Value parse_document(std::string_view text);

} // namespace chn
