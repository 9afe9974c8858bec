#pragma once

// A frame is a checksum of all that follows it, a method byte, two sizes and the payload.

#include "base/bytes.hpp"
#include "base/limits.hpp"

namespace chn {

enum class FrameMethod : uint8_t { stored = 0x02, lz4 = 0x82, zstd = 0x90 };

struct FrameHeader {
    static constexpr size_t checksum_size = 16;
    static constexpr size_t size = checksum_size + 9;

    FrameMethod method;
    size_t frame_size; // with the checksum and the header
    size_t plain_size;

    // Takes the fields as they are.
    static FrameHeader peek(const uint8_t *frame);

    // Fails unless the method is known, and the sizes are possible and within the limit.
    void check(const Limits &limits) const;
};

// Fills in the header and the checksum of a frame whose payload is in place.
void seal_frame(MutableBytes frame, FrameMethod method, size_t plain_size);

bool checksum_matches(Bytes frame);

} // namespace chn
