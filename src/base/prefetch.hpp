#pragma once

#include <cstdint>

namespace chn {

// For loops that run through a large column, which is not in the cache: the processor's own prefetcher stops
// at the end of each page. Any address is harmless.
inline void prefetch_ahead(const void *place) {
    constexpr uintptr_t distance = 2048;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the buffer
    __builtin_prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(place) + distance));
}

} // namespace chn
