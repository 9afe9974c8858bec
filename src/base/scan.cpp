#include "base/scan.hpp"

#include <algorithm>

namespace chn {

bool is_ascending(const uint64_t *offsets, size_t count) {
    return std::is_sorted(offsets, offsets + count);
}

uint64_t largest_step(const uint64_t *offsets, size_t count) {
    uint64_t largest = 0;
    for (size_t i = 1; i < count; i++) largest = std::max(largest, offsets[i] - offsets[i - 1]);
    return largest;
}

uint64_t largest_index(const void *indexes, size_t width, size_t count) {
    return with_index_type(indexes, width, [count]<class Index>(const Index *items) -> uint64_t {
        Index largest = 0;
        for (size_t i = 0; i < count; i++) largest = std::max(largest, items[i]);
        return largest;
    });
}

} // namespace chn
