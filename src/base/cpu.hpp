#pragma once

// Vector code is compiled function by function and chosen at run time, so one build runs on any processor.

#ifdef __x86_64__

#include <immintrin.h>

#define CHN_AVX2 gnu::target("avx2,bmi,bmi2,lzcnt")
#define CHN_AVX2_INLINE CHN_AVX2, gnu::always_inline

namespace chn {

// Whether functions marked [[CHN_AVX2]] may be called. Every processor with BMI2 has LZCNT.
inline bool has_avx2() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

[[CHN_AVX2_INLINE]] inline __m128i load_128(const void *from) {
    return _mm_loadu_si128(static_cast<const __m128i *>(from));
}

[[CHN_AVX2_INLINE]] inline __m256i load_256(const void *from) {
    return _mm256_loadu_si256(static_cast<const __m256i *>(from));
}

[[CHN_AVX2_INLINE]] inline void store_128(void *to, __m128i value) {
    _mm_storeu_si128(static_cast<__m128i *>(to), value);
}

[[CHN_AVX2_INLINE]] inline void store_256(void *to, __m256i value) {
    _mm256_storeu_si256(static_cast<__m256i *>(to), value);
}

} // namespace chn

#endif
