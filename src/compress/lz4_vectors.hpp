#pragma once

// The vector operations of the LZ4 decoder, in AVX2 and in NEON. CHN_LZ4_VECTORS is defined if there are any.

#include "base/bytes.hpp"
#include "base/cpu.hpp"
#include "compress/lz4_format.hpp"

#ifdef CHN_AVX2

#define CHN_LZ4_VECTORS CHN_AVX2
#define CHN_LZ4_INLINE CHN_AVX2_INLINE

namespace chn::lz4 {

inline bool has_vectors() {
    return has_avx2();
}

[[CHN_LZ4_INLINE]] inline __m256i repeat_word(uint64_t word) {
    return _mm256_set1_epi64x(static_cast<int64_t>(word));
}

// For each of 32 places, the byte of `from` that `order` names. It names only the first 16.
[[CHN_LZ4_INLINE]] inline __m256i pick_bytes(const uint8_t *from, const uint8_t *order) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_128(from)), load_256(order));
}

// Decodes 32 bytes as if they were low-byte sequences, whose other bytes are those of `high`. Returns a bit
// for each byte of those that are.
[[CHN_LZ4_INLINE]] inline uint64_t expand_8(const uint8_t *from, uint8_t *to, __m256i high) {
    const __m256i sequences = load_256(from);
    const __m256i mask = _mm256_set1_epi32(static_cast<int>(low_byte_sequence_mask));
    const __m256i low = _mm256_srli_epi32(_mm256_andnot_si256(mask, sequences), 8);
    store_256(to, _mm256_or_si256(high, _mm256_cvtepu32_epi64(_mm256_castsi256_si128(low))));
    store_256(to + 32, _mm256_or_si256(high, _mm256_cvtepu32_epi64(_mm256_extracti128_si256(low, 1))));
    const __m256i fits =
        _mm256_cmpeq_epi32(_mm256_and_si256(sequences, mask), _mm256_set1_epi32(low_byte_sequence));
    return static_cast<uint32_t>(_mm256_movemask_epi8(fits));
}

} // namespace chn::lz4

#elif defined(__aarch64__)

#include <arm_neon.h>

#define CHN_LZ4_VECTORS
#define CHN_LZ4_INLINE gnu::always_inline

namespace chn {

inline uint8x16_t load_128(const uint8_t *from) {
    return vld1q_u8(from);
}

inline uint8x16x2_t load_256(const uint8_t *from) {
    return {vld1q_u8(from), vld1q_u8(from + 16)};
}

inline void store_128(uint8_t *to, uint8x16_t value) {
    vst1q_u8(to, value);
}

inline void store_256(uint8_t *to, uint8x16x2_t value) {
    vst1q_u8(to, value.val[0]);
    vst1q_u8(to + 16, value.val[1]);
}

namespace lz4 {

inline bool has_vectors() {
    return true;
}

inline uint8x16x2_t repeat_word(uint64_t word) {
    const uint8x16_t half = vreinterpretq_u8_u64(vdupq_n_u64(word));
    return {half, half};
}

inline uint8x16x2_t pick_bytes(const uint8_t *from, const uint8_t *order) {
    const uint8x16_t bytes = load_128(from);
    return {vqtbl1q_u8(bytes, load_128(order)), vqtbl1q_u8(bytes, load_128(order + 16))};
}

inline uint64_t expand_4(const uint8_t *from, uint8_t *to, uint8x16_t high) {
    const uint32x4_t sequences = vreinterpretq_u32_u8(load_128(from));
    const uint32x4_t mask = vdupq_n_u32(low_byte_sequence_mask);
    const uint32x4_t low = vshrq_n_u32(vbicq_u32(sequences, mask), 8);
    store_128(to, vorrq_u8(high, vreinterpretq_u8_u64(vmovl_u32(vget_low_u32(low)))));
    store_128(to + 16, vorrq_u8(high, vreinterpretq_u8_u64(vmovl_high_u32(low))));
    const uint32x4_t fits = vceqq_u32(vandq_u32(sequences, mask), vdupq_n_u32(low_byte_sequence));
    const uint32x4_t bits = {0xF, 0xF0, 0xF00, 0xF000};
    return vaddvq_u32(vandq_u32(fits, bits));
}

inline uint64_t expand_8(const uint8_t *from, uint8_t *to, uint8x16x2_t high) {
    return expand_4(from, to, high.val[0]) | expand_4(from + 16, to + 32, high.val[0]) << 16;
}

} // namespace lz4
} // namespace chn

#endif
