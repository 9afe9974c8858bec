#pragma once

#include <cstdint>
#include <string_view>

namespace chn {

// Bounds on what a peer or a file may claim. Each member is the option of the same name.
struct Limits {
    uint64_t max_block_rows = uint64_t{1} << 28;
    uint64_t max_block_columns = 1'000'000;
    uint64_t max_block_bytes = uint64_t{4} << 30; // decoded, so sparse and replicated columns count in full
    uint64_t max_string_bytes = uint64_t{1} << 30;
    uint64_t max_frame_bytes = uint64_t{1} << 30;
    uint64_t max_type_bytes = uint64_t{16} << 20;
    uint64_t max_type_depth = 256;
};

// Nesting costs stack, so max_type_depth itself is bounded.
inline constexpr uint64_t highest_max_type_depth = 1024;

[[noreturn]] void fail_limit(std::string_view what, uint64_t value, std::string_view option, uint64_t limit);

inline void check_limit(std::string_view what, uint64_t value, std::string_view option, uint64_t limit) {
    if (value > limit) [[unlikely]]
        fail_limit(what, value, option, limit);
}

// The decoded bytes that one block may still take. Charge it before allocating.
class Budget {
public:
    explicit Budget(uint64_t limit = UINT64_MAX) : limit_(limit) {}

    void charge(uint64_t count, uint64_t width = 1) {
        uint64_t bytes = 0;
        if (__builtin_mul_overflow(count, width, &bytes) || bytes > limit_ - spent_) [[unlikely]]
            refuse();
        spent_ += bytes;
    }

private:
    [[noreturn]] void refuse() const;

    uint64_t limit_;
    uint64_t spent_ = 0;
};

} // namespace chn
