#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace chn {

static_assert(std::endian::native == std::endian::little, "columns are kept in the wire's byte order");
static_assert(sizeof(size_t) == sizeof(uint64_t), "64-bit offsets are used as sizes");

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

inline Bytes as_bytes(std::string_view text) {
    return {reinterpret_cast<const uint8_t *>(text.data()), text.size()};
}

inline std::string_view as_text(Bytes bytes) {
    return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

template <class T>
T load(const void *from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void store(void *to, T value) {
    std::memcpy(to, &value, sizeof value);
}

// Unlike memcpy, takes null pointers with a size of 0.
inline void copy_bytes(void *to, const void *from, size_t size) {
    if (size != 0) std::memcpy(to, from, size);
}

inline constexpr size_t max_varuint_size = 10;

inline uint8_t *store_varuint(uint8_t *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *to++ = static_cast<uint8_t>(value | 0x80);
    *to++ = static_cast<uint8_t>(value);
    return to;
}

[[noreturn]] void fail_long_varuint();

// Returns the VarUInt's size, or 0 if `bytes` end before it does.
inline size_t load_varuint(Bytes bytes, uint64_t &value) {
    value = 0;
    for (size_t i = 0; i < bytes.size(); i++) {
        if (i == max_varuint_size - 1 && bytes[i] > 1) fail_long_varuint();
        value |= static_cast<uint64_t>(bytes[i] & 0x7F) << (7 * i);
        if (bytes[i] < 0x80) return i + 1;
    }
    return 0;
}

} // namespace chn
