#pragma once

// Whole-buffer checks, on which validation spends its time.

#include <cstddef>
#include <cstdint>

namespace chn {

// Whether no offset is below the one before it.
bool is_ascending(const uint64_t *offsets, size_t count);

// The largest difference between neighbours, of offsets that ascend.
uint64_t largest_step(const uint64_t *offsets, size_t count);

// The largest of `count` unsigned integers of 1, 2, 4 or 8 bytes; 0 if there are none.
uint64_t largest_index(const void *indexes, size_t width, size_t count);

// The same with no vector code, which the others use where the processor has none.
bool is_ascending_portable(const uint64_t *offsets, size_t count);
uint64_t largest_step_portable(const uint64_t *offsets, size_t count);
uint64_t largest_index_portable(const void *indexes, size_t width, size_t count);

// Calls `visit` with a pointer to unsigned integers of `width` bytes.
template <class Visit>
decltype(auto) with_index_type(const void *indexes, size_t width, Visit &&visit) {
    switch (width) {
    case 1: return visit(static_cast<const uint8_t *>(indexes));
    case 2: return visit(static_cast<const uint16_t *>(indexes));
    case 4: return visit(static_cast<const uint32_t *>(indexes));
    default: return visit(static_cast<const uint64_t *>(indexes));
    }
}

// The bytes of the narrowest unsigned integer that holds `largest`.
inline size_t index_width_for(uint64_t largest) {
    if (largest <= UINT8_MAX) return 1;
    if (largest <= UINT16_MAX) return 2;
    return largest <= UINT32_MAX ? 4 : 8;
}

} // namespace chn
