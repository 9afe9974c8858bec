#pragma once

// Vector code is compiled function by function and chosen at run time, so one build runs on any processor.

#ifdef __x86_64__

#include <cpuid.h>
#include <immintrin.h>

#define CHN_AVX2 gnu::target("avx2,bmi,bmi2,lzcnt")
#define CHN_AVX2_INLINE CHN_AVX2, gnu::always_inline

namespace chn {

// __builtin_cpu_supports needs a part of the compiler's runtime that zig lacks.
[[gnu::target("xsave")]] inline bool ask_processor_for_avx2() {
    constexpr unsigned wanted = bit_AVX2 | bit_BMI | bit_BMI2;
    constexpr unsigned vector_registers = 6; // which the system must save
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_OSXSAVE) != 0 &&
           (_xgetbv(0) & vector_registers) == vector_registers &&
           __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & wanted) == wanted;
}

// Whether functions marked [[CHN_AVX2]] may be called. Every processor with BMI2 has LZCNT.
inline bool has_avx2() {
    static const bool answer = ask_processor_for_avx2();
    return answer;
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
