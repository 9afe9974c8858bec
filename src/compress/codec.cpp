#include "compress/codec.hpp"

#include "base/error.hpp"
#include "compress/lz4_decoder.hpp"
#include "compress/lz4_encoder.hpp"

#include <lz4hc.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

namespace chn {
namespace {

// The server's own default. zstd's is 3, which is slower.
constexpr int default_zstd_level = 1;

const char *as_chars(Bytes bytes) {
    return as_text(bytes).data();
}

char *as_writable_chars(MutableBytes bytes) {
    return reinterpret_cast<char *>(bytes.data());
}

} // namespace

size_t frame_bound(size_t plain_size) {
    return FrameHeader::size + std::max(lz4_bound(plain_size), ZSTD_compressBound(plain_size));
}

void Codec::Free::operator()(ZSTD_CCtx *context) const noexcept {
    ZSTD_freeCCtx(context);
}

void Codec::Free::operator()(ZSTD_DCtx *context) const noexcept {
    ZSTD_freeDCtx(context);
}

size_t Codec::encode(const Compression &compression, Bytes plain, uint8_t *to) {
    const MutableBytes payload(to + FrameHeader::size, to + frame_bound(plain.size()));
    FrameMethod method = FrameMethod::lz4;
    size_t size = plain.size();
    switch (compression.method) {
    case CompressionMethod::stored:
        method = FrameMethod::stored;
        copy_bytes(payload.data(), plain.data(), size);
        break;
    case CompressionMethod::lz4: size = lz4_encode(plain, payload.data()); break;
    case CompressionMethod::lz4hc: size = encode_lz4hc(compression.level, plain, payload); break;
    case CompressionMethod::zstd:
        method = FrameMethod::zstd;
        size = encode_zstd(compression.level, plain, payload);
        break;
    }
    seal_frame({to, FrameHeader::size + size}, method, plain.size());
    return FrameHeader::size + size;
}

size_t Codec::encode_lz4hc(int level, Bytes plain, MutableBytes to) {
    if (!lz4hc_state_) {
        const auto words = static_cast<size_t>(LZ4_sizeofStateHC()) / sizeof(uint64_t) + 1;
        lz4hc_state_ = std::make_unique_for_overwrite<uint64_t[]>(words);
    }
    return static_cast<size_t>(
        LZ4_compress_HC_extStateHC(lz4hc_state_.get(), as_chars(plain), as_writable_chars(to),
                                   static_cast<int>(plain.size()), static_cast<int>(to.size()), level));
}

size_t Codec::encode_zstd(int level, Bytes plain, MutableBytes to) {
    if (!zstd_encoder_) zstd_encoder_.reset(ZSTD_createCCtx());
    if (!zstd_encoder_) throw std::bad_alloc();
    const size_t size = ZSTD_compressCCtx(zstd_encoder_.get(), to.data(), to.size(), plain.data(),
                                          plain.size(), level == 0 ? default_zstd_level : level);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(size) != 0) fail(CHN_ERR_INTERNAL, "zstd could not compress: ", ZSTD_getErrorName(size));
    return size;
}

Decoded Codec::decode(Bytes frame, MutableBytes to) {
    const Bytes payload = frame.subspan(FrameHeader::size);
    const FrameMethod method = FrameHeader::peek(frame.data()).method;
    if (method == FrameMethod::lz4) return lz4_decode(payload, to) ? Decoded::whole : Decoded::malformed;
    if (method == FrameMethod::zstd) return decode_zstd(payload, to);
    copy_bytes(to.data(), payload.data(), to.size());
    return Decoded::whole;
}

Decoded Codec::decode_zstd(Bytes payload, MutableBytes to) {
    if (!zstd_decoder_) zstd_decoder_.reset(ZSTD_createDCtx());
    if (!zstd_decoder_) throw std::bad_alloc();
    const size_t size =
        ZSTD_decompressDCtx(zstd_decoder_.get(), to.data(), to.size(), payload.data(), payload.size());
    if (size == to.size()) return Decoded::whole;
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? Decoded::needs_room : Decoded::malformed;
}

} // namespace chn
