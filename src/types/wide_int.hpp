#pragma once

#include "base/bytes.hpp"

#include <array>

namespace chn {

// An integer of up to 256 bits, as a sign and a magnitude.
struct WideInt {
    std::array<uint64_t, 4> limbs{}; // the least significant first
    bool negative = false;

    // From 1 to 32 little-endian bytes.
    static WideInt from_bytes(Bytes bytes, bool is_signed);
    // Stores the value in 1 to 32 little-endian bytes, or returns false if it does not fit.
    [[nodiscard]] bool to_bytes(MutableBytes bytes, bool is_signed) const;

    bool is_zero() const { return limbs[0] == 0 && fits_one_limb(); }
    bool fits_one_limb() const { return (limbs[1] | limbs[2] | limbs[3]) == 0; }

    // Sets the magnitude to magnitude * factor + addend, or returns false if that overflows.
    [[nodiscard]] bool multiply_add(uint64_t factor, uint64_t addend);
    // Divides the magnitude and returns the remainder.
    uint64_t divide(uint64_t divisor);
};

// For exponents up to 19.
constexpr uint64_t power_of_ten(uint32_t exponent) {
    uint64_t power = 1;
    for (; exponent > 0; exponent--) power *= 10;
    return power;
}

// Reads [+-]digits[.digits] as a count of 10^-scale. Returns false for other text, for a nonzero digit past
// the scale, and on overflow.
[[nodiscard]] bool parse_scaled(std::string_view text, uint32_t scale, WideInt &value);

} // namespace chn
