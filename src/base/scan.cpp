#include "base/scan.hpp"

#include "base/bytes.hpp"
#include "base/cpu.hpp"
#include "base/prefetch.hpp"

#include <algorithm>

namespace chn {

#ifdef CHN_AVX2
namespace {

template <class T>
struct Lanes {
    using Vector [[gnu::vector_size(32)]] = T;
    static constexpr size_t count = sizeof(Vector) / sizeof(T);

    [[CHN_AVX2_INLINE]] static Vector at(const T *items) { return reinterpret_cast<Vector>(load_256(items)); }
    [[CHN_AVX2_INLINE]] static Vector larger(Vector first, Vector second) {
        return first > second ? first : second;
    }
    [[CHN_AVX2_INLINE]] static uint64_t largest(Vector vector) {
        T result = 0;
        for (size_t i = 0; i < count; i++) result = std::max(result, T{vector[i]});
        return result;
    }
};

using OffsetLanes = Lanes<uint64_t>;

[[CHN_AVX2]] bool is_ascending_avx2(const uint64_t *offsets, size_t count) {
    OffsetLanes::Vector descents{};
    for (; count > OffsetLanes::count; count -= OffsetLanes::count, offsets += OffsetLanes::count) {
        prefetch_ahead(offsets);
        descents |=
            reinterpret_cast<OffsetLanes::Vector>(OffsetLanes::at(offsets) > OffsetLanes::at(offsets + 1));
    }
    return OffsetLanes::largest(descents) == 0 && is_ascending_portable(offsets, count);
}

[[CHN_AVX2]] uint64_t largest_step_avx2(const uint64_t *offsets, size_t count) {
    // A 64-bit maximum is slow, so two run side by side.
    constexpr size_t stride = 2 * OffsetLanes::count;
    OffsetLanes::Vector even{};
    OffsetLanes::Vector odd{};
    for (; count > stride; count -= stride, offsets += stride) {
        const uint64_t *half = offsets + OffsetLanes::count;
        even = OffsetLanes::larger(even, OffsetLanes::at(offsets + 1) - OffsetLanes::at(offsets));
        odd = OffsetLanes::larger(odd, OffsetLanes::at(half + 1) - OffsetLanes::at(half));
    }
    return std::max(OffsetLanes::largest(OffsetLanes::larger(even, odd)),
                    largest_step_portable(offsets, count));
}

template <class Index>
[[CHN_AVX2]] uint64_t largest_index_avx2(const Index *items, size_t count) {
    using IndexLanes = Lanes<Index>;
    typename IndexLanes::Vector largest{};
    for (; count >= IndexLanes::count; count -= IndexLanes::count, items += IndexLanes::count) {
        largest = IndexLanes::larger(largest, IndexLanes::at(items));
    }
    return std::max(IndexLanes::largest(largest), largest_index_portable(items, sizeof(Index), count));
}

// Below this many items, setting vectors up costs more than it saves.
bool suits_vectors(size_t count) {
    return count >= 32 && has_avx2();
}

} // namespace
#endif

bool is_ascending(const uint64_t *offsets, size_t count) {
#ifdef CHN_AVX2
    if (suits_vectors(count)) return is_ascending_avx2(offsets, count);
#endif
    return is_ascending_portable(offsets, count);
}

uint64_t largest_step(const uint64_t *offsets, size_t count) {
#ifdef CHN_AVX2
    if (suits_vectors(count)) return largest_step_avx2(offsets, count);
#endif
    return largest_step_portable(offsets, count);
}

uint64_t largest_index(const void *indexes, size_t width, size_t count) {
#ifdef CHN_AVX2
    if (suits_vectors(count)) {
        return with_index_type(indexes, width,
                               [count](const auto *items) { return largest_index_avx2(items, count); });
    }
#endif
    return largest_index_portable(indexes, width, count);
}

bool is_ascending_portable(const uint64_t *offsets, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (load<uint64_t>(offsets + i) < load<uint64_t>(offsets + i - 1)) return false;
    }
    return true;
}

uint64_t largest_step_portable(const uint64_t *offsets, size_t count) {
    uint64_t largest = 0;
    for (size_t i = 1; i < count; i++) {
        largest = std::max(largest, load<uint64_t>(offsets + i) - load<uint64_t>(offsets + i - 1));
    }
    return largest;
}

uint64_t largest_index_portable(const void *indexes, size_t width, size_t count) {
    return with_index_type(indexes, width, [count]<class Index>(const Index *items) -> uint64_t {
        Index largest = 0;
        for (size_t i = 0; i < count; i++) largest = std::max(largest, load<Index>(items + i));
        return largest;
    });
}

} // namespace chn
