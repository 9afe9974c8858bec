#pragma once

// The bytes that name a column's serialization kinds.

#include "native/codec.hpp"

namespace chn {

// A Tuple's own kinds are followed by those of its elements.
Task<> read_kinds(Input &in, const Column &column, ReadPlan &plan, bool top_level);

// Writes the flag and, if there are any, the kinds. Tuple elements get none.
void write_kinds(Output &out, const Column &column, Kinds kinds);

} // namespace chn
