#pragma once

#include "base/bytes.hpp"
#include "base/limits.hpp"
#include "base/task.hpp"
#include "native/aggregate_layout.hpp"

namespace chn {

struct Column;
class ValueReader;

// Appends one state to a column of the string layout.
Task<> read_state(ValueReader &reader, const StateLayout &layout, Column &column, size_t depth);

// Fails with CHN_ERR_VALUE unless `state` is exactly one state of this AggregateFunction type. A wrong one
// would derail all that follows it.
void check_aggregate_state(const Type &type, Bytes state, const Limits &limits);

} // namespace chn
