#include "compress/frame.hpp"

#include "base/error.hpp"
#include "compress/city_hash.hpp"

#include <algorithm>
#include <array>

namespace chn {
namespace {

constexpr size_t method_at = FrameHeader::checksum_size;
constexpr size_t frame_size_at = method_at + 1;
constexpr size_t plain_size_at = frame_size_at + 4;

// One more byte of an LZ4 length stands for at most this many.
constexpr size_t highest_lz4_ratio = 255;

[[noreturn]] void refuse_method(uint8_t method) {
    constexpr uint8_t first_storage_codec = 0x91;
    static constexpr std::array storage_codecs = {"Multiple",
                                                  "Delta",
                                                  "T64",
                                                  "DoubleDelta",
                                                  "Gorilla",
                                                  "AES_128_GCM_SIV",
                                                  "AES_256_GCM_SIV",
                                                  "FPC",
                                                  "DeflateQpl",
                                                  "GCD",
                                                  "ZSTD_QPL",
                                                  "ALP",
                                                  "SZ3",
                                                  "Quantized",
                                                  "ZXC"};
    const auto index = static_cast<uint8_t>(method - first_storage_codec);
    if (index < storage_codecs.size()) {
        fail(CHN_ERR_UNSUPPORTED, "a compression frame uses the storage codec ", storage_codecs[index],
             " (method byte ", hex_byte(method), "); only LZ4, ZSTD and NONE can be read");
    }
    fail(CHN_ERR_FORMAT, "a compression frame has the unknown method byte ", hex_byte(method),
         ": the data is damaged, or is not compressed");
}

} // namespace

FrameHeader FrameHeader::peek(const uint8_t *frame) {
    return {static_cast<FrameMethod>(frame[method_at]), checksum_size + load<uint32_t>(frame + frame_size_at),
            load<uint32_t>(frame + plain_size_at)};
}

void FrameHeader::check(const Limits &limits) const {
    if (method != FrameMethod::lz4 && method != FrameMethod::zstd && method != FrameMethod::stored) {
        refuse_method(static_cast<uint8_t>(method));
    }
    if (frame_size < size) fail(CHN_ERR_FORMAT, "a compression frame claims to be smaller than its header");
    const size_t payload_size = frame_size - size;
    check_limit("the size of a compression frame", std::max(payload_size, plain_size), "max_frame_bytes",
                limits.max_frame_bytes);
    if ((method == FrameMethod::stored && plain_size != payload_size) ||
        (method == FrameMethod::lz4 && plain_size > payload_size * highest_lz4_ratio)) {
        fail(CHN_ERR_FORMAT, "a compression frame is damaged: its ", payload_size, " bytes cannot hold the ",
             plain_size, " that it claims");
    }
}

void seal_frame(MutableBytes frame, FrameMethod method, size_t plain_size) {
    const MutableBytes summed = frame.subspan(FrameHeader::checksum_size);
    frame[method_at] = static_cast<uint8_t>(method);
    store(&frame[frame_size_at], static_cast<uint32_t>(summed.size()));
    store(&frame[plain_size_at], static_cast<uint32_t>(plain_size));
    store(frame.data(), city_hash_128(summed));
}

bool checksum_matches(Bytes frame) {
    const Hash128 stated{load<uint64_t>(frame.data()), load<uint64_t>(&frame[8])};
    return stated == city_hash_128(frame.subspan(FrameHeader::checksum_size));
}

} // namespace chn
