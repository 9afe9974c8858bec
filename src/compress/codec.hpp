#pragma once

#include "compress/compression.hpp"
#include "compress/frame.hpp"

#include <memory>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace chn {

enum class Decoded : uint8_t { whole, needs_room, malformed };

// The most bytes that a frame of `plain_size` can take, by any method.
size_t frame_bound(size_t plain_size);

// Compresses and decompresses single frames, on one thread. Its contexts are made when first needed.
class Codec {
public:
    // `to` has room for frame_bound() bytes. Returns the frame's size.
    size_t encode(const Compression &compression, Bytes plain, uint8_t *to);

    // Unpacks a frame whose header was checked. `whole` means that it filled `to` exactly.
    Decoded decode(Bytes frame, MutableBytes to);

private:
    struct Free {
        void operator()(ZSTD_CCtx_s *context) const noexcept;
        void operator()(ZSTD_DCtx_s *context) const noexcept;
    };

    size_t encode_lz4hc(int level, Bytes plain, MutableBytes to);
    size_t encode_zstd(int level, Bytes plain, MutableBytes to);
    Decoded decode_zstd(Bytes payload, MutableBytes to);

    std::unique_ptr<uint64_t[]> lz4hc_state_;
    std::unique_ptr<ZSTD_CCtx_s, Free> zstd_encoder_;
    std::unique_ptr<ZSTD_DCtx_s, Free> zstd_decoder_;
};

} // namespace chn
