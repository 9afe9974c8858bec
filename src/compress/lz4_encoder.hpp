#pragma once

#include "base/bytes.hpp"

namespace chn {

// The room that encoding `size` bytes needs: the largest block, and some spare for whole vectors.
constexpr size_t lz4_bound(size_t size) {
    return size + size / 255 + 128;
}

// Writes one LZ4 block for less than 1 GiB of `plain`, and returns its size.
size_t lz4_encode(Bytes plain, uint8_t *to);

// The same through liblz4, for processors with no vector code here. It picks other matches.
size_t lz4_encode_portable(Bytes plain, uint8_t *to);

} // namespace chn
