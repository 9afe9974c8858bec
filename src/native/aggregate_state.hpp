#pragma once

#include "base/bytes.hpp"
#include "base/limits.hpp"
#include "types/type.hpp"

namespace chn {

// Fails with CHN_ERR_VALUE unless `state` is exactly one state of this AggregateFunction type. States have no
// length on the wire, so a wrong one would derail all that follows it.
void check_aggregate_state(const Type &type, Bytes state, const Limits &limits);

} // namespace chn
