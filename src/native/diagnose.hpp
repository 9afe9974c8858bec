#pragma once

#include "native/stream_reader.hpp"

namespace chn {

// Enough of a stream's start for its first compression frame.
inline constexpr size_t diagnosed_bytes = size_t{5} << 18;

// Why a stream that starts with `head` may have failed to read as `shape`; empty if nothing suggests itself.
// `is_whole` says that `head` is all of it.
std::string likely_cause(Bytes head, bool is_whole, StreamShape shape);

} // namespace chn
