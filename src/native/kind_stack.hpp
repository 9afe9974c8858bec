#pragma once

// The bytes that name a column's serialization kinds.

#include "native/codec.hpp"

namespace chn {

// A Tuple's own kinds are followed by those of its elements.
Task<> read_kinds(Input &in, const Column &column, ReadPlan &plan, bool top_level);

// Of one column or element.
void write_kind_stack(Output &out, Kinds kinds);

} // namespace chn
