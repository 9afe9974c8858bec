#pragma once

#include <cstdint>

namespace chn {

// Milliseconds on a monotonic clock that the caller reads.
using Instant = int64_t;
inline constexpr Instant never = INT64_MAX;

// A timeout of 0 is no limit.
inline Instant deadline_after(Instant start, int64_t timeout) {
    Instant deadline = never;
    return timeout <= 0 || __builtin_add_overflow(start, timeout, &deadline) ? never : deadline;
}

} // namespace chn
