#pragma once

#include <cstdint>

namespace chn {

// `stored` is frames with checksums and no compression. Whether there are frames at all is the caller's
// affair.
enum class CompressionMethod : uint8_t { stored, lz4, lz4hc, zstd };

struct Compression {
    CompressionMethod method = CompressionMethod::lz4;
    int level = 0;        // 0 for the method's default
    unsigned threads = 0; // workers; 0 to work on the caller's thread

    bool operator==(const Compression &) const = default;
};

} // namespace chn
