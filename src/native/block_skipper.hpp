#pragma once

#include "base/bytes.hpp"
#include "base/limits.hpp"
#include "native/format.hpp"
#include "native/type_cache.hpp"

namespace chn {

// Whether a column of this type is the same bytes in memory as on the wire.
bool is_plain_fixed(const Type &type);

// The size of the block that `bytes` start with, found without building it. It is 0 unless the block is
// whole, valid, and has only fixed-width and String columns of cached types. The reader deals with all the
// rest.
size_t plain_block_size(Bytes bytes, Format format, const Limits &limits, const TypeCache &types);

} // namespace chn
