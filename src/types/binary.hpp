#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"
#include "types/type.hpp"

namespace chn {

// The type that is encoded as this one byte alone, or null.
const TypePtr &single_byte_type(uint8_t tag);

Task<TypePtr> read_binary_type(Input &in, const Limits &limits);
void append_binary_type(Buffer &out, const Type &type);

} // namespace chn
