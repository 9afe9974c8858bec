#pragma once

#include "native/stream_reader.hpp"

namespace chn {

// Enough of a stream's start for its first compression frame.
inline constexpr size_t diagnosed_bytes = size_t{5} << 18;

struct StreamSample {
    Bytes head;
    bool is_whole; // `head` is all of the stream
    Limits limits;
};

// Why a stream may have failed to read as `shape`; empty if nothing suggests itself.
std::string likely_cause(const StreamSample &sample, StreamShape shape);

} // namespace chn
