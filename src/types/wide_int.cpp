#include "types/wide_int.hpp"

#include <algorithm>

namespace chn {
namespace {

__extension__ using DoubleLimb = unsigned __int128;

void negate_limbs(std::array<uint64_t, 4> &limbs) {
    bool carry = true;
    for (uint64_t &limb : limbs) {
        limb = ~limb + (carry ? 1 : 0);
        carry = carry && limb == 0;
    }
}

} // namespace

WideInt WideInt::from_bytes(Bytes bytes, bool is_signed) {
    WideInt value;
    value.negative = is_signed && bytes.back() >= 0x80;
    if (value.negative) value.limbs.fill(UINT64_MAX);
    std::memcpy(value.limbs.data(), bytes.data(), bytes.size());
    if (value.negative) negate_limbs(value.limbs);
    return value;
}

bool WideInt::to_bytes(MutableBytes bytes, bool is_signed) const {
    std::array<uint64_t, 4> bits = limbs;
    if (negative) negate_limbs(bits);
    const Bytes kept(reinterpret_cast<const uint8_t *>(bits.data()), bytes.size());
    const WideInt read_back = from_bytes(kept, is_signed);
    if (read_back.limbs != limbs || (read_back.negative != negative && !is_zero())) return false;
    std::memcpy(bytes.data(), kept.data(), kept.size());
    return true;
}

bool WideInt::multiply_add(uint64_t factor, uint64_t addend) {
    for (uint64_t &limb : limbs) {
        const DoubleLimb product = static_cast<DoubleLimb>(limb) * factor + addend;
        limb = static_cast<uint64_t>(product);
        addend = static_cast<uint64_t>(product >> 64);
    }
    return addend == 0;
}

uint64_t WideInt::divide(uint64_t divisor) {
    uint64_t remainder = 0;
    for (size_t i = limbs.size(); i-- > 0;) {
        const DoubleLimb dividend = static_cast<DoubleLimb>(remainder) << 64 | limbs[i];
        if (dividend == 0) continue;
        const auto quotient = static_cast<uint64_t>(dividend / divisor);
        remainder = limbs[i] - quotient * divisor;
        limbs[i] = quotient;
    }
    return remainder;
}

bool parse_scaled(std::string_view text, uint32_t scale, WideInt &value) {
    value = {};
    value.negative = text.starts_with('-');
    if (value.negative || text.starts_with('+')) text.remove_prefix(1);

    const std::string_view whole = text.substr(0, text.find('.'));
    const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
    if (whole.empty() && fraction.empty()) return false;
    if (fraction.find_first_not_of('0', scale) != std::string_view::npos) return false;

    const auto push_digit = [&](char digit) {
        return digit >= '0' && digit <= '9' && value.multiply_add(10, static_cast<uint64_t>(digit - '0'));
    };
    if (!std::all_of(whole.begin(), whole.end(), push_digit)) return false;
    for (size_t i = 0; i < scale; i++) {
        if (!push_digit(i < fraction.size() ? fraction[i] : '0')) return false;
    }
    return true;
}

} // namespace chn
