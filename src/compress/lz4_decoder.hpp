#pragma once

#include "base/bytes.hpp"

namespace chn {

// Whether `block` is an LZ4 block of exactly `to.size()` bytes. Nothing outside either is touched.
bool lz4_decode(Bytes block, MutableBytes to);

// The same through liblz4, for processors with no vector code here. It lets a few malformed blocks pass, such
// as one with a match at distance 0.
bool lz4_decode_portable(Bytes block, MutableBytes to);

} // namespace chn
