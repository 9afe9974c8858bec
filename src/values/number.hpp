#pragma once

#include "types/wide_int.hpp"

#include <optional>
#include <string>

namespace chn {

inline constexpr size_t widest_number = 32;

// An exact number on its way into a column: digits, and a power of ten to multiply them by.
struct Number {
    WideInt digits;
    int64_t exponent = 0;

    static Number of(uint64_t value) { return {{{value}}}; }
    static Number of(int64_t value) {
        const auto bits = static_cast<uint64_t>(value);
        return {{{value < 0 ? 0 - bits : bits}, value < 0}};
    }

    static Number of(__int128_t value) {
        return {WideInt::from_bytes({reinterpret_cast<const uint8_t *>(&value), sizeof value}, true)};
    }
    // The shortest digits that mean a finite float: 0.1 for 0.1.
    static Number shortest(double value, bool is_single);

    // From text such as "-12.5e3". Fails with CHN_ERR_VALUE if it has too many digits.
    static std::optional<Number> parse(std::string_view text);

    Number shifted(int64_t power) const { return {digits, exponent + power}; }

    enum class Fit : uint8_t { exact, fraction, too_large };
    // Folds the power of ten into the digits.
    Fit make_integer();

    // The nearest whole number; halves go away from zero.
    Number rounded() const;
    // The same number with at least this many digits after the point, as far as 256 bits hold them.
    Number with_scale(size_t scale) const;

    std::string text() const;
};

// Whether the magnitude has at most `count` decimal digits.
bool fits_digits(const WideInt &value, uint32_t count);

// The bits from the highest that is set to the lowest.
size_t significant_bits(const WideInt &value);

} // namespace chn
