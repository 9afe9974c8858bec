#include "values/convert.hpp"

#include "base/error.hpp"
#include "values/calendar.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace chn {
namespace {

// 0000-01-01 and 9999-12-31, past which the server shows another date.
constexpr IntegerRange calendar_days{-719'528, 2'932'896};
// 999:59:59
constexpr int64_t longest_time = 3'599'999;

// Every tick of these whole seconds, as far as 64 bits reach.
IntegerRange ticks_within(int64_t first_second, int64_t last_second, uint32_t scale) {
    const __int128_t ticks = power_of_ten(scale);
    return {static_cast<int64_t>(std::max<__int128_t>(first_second * ticks, INT64_MIN)),
            static_cast<int64_t>(std::min<__int128_t>((last_second + 1) * ticks - 1, INT64_MAX))};
}

[[noreturn]] void fail_range(std::string_view value, const Type &type) {
    fail(CHN_ERR_VALUE, value, " is out of range for ", type.name());
}

[[noreturn]] void fail_precision(std::string_view value, const Type &type) {
    fail(CHN_ERR_VALUE, value, " would lose precision in ", type.name());
}

std::string double_text(double value) {
    char text[32];
    return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

void store_float(const Type &type, double value, uint8_t *to) {
    if (type.kind == CHN_KIND_FLOAT64) return store(to, value);
    auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    if (type.kind == CHN_KIND_BFLOAT16) {
        // To the nearest, and ties to even.
        bits = (std::isnan(value) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000;
    }
    const auto narrow = std::bit_cast<float>(bits);
    if (std::isinf(narrow) != std::isinf(value) || (narrow == 0 && value != 0))
        fail_range(double_text(value), type);
    if (type.kind == CHN_KIND_BFLOAT16) return store(to, static_cast<uint16_t>(bits >> 16));
    store(to, bits);
}

// A whole number must be exact. A fraction seldom is in binary, so it is rounded as a literal would be.
void store_number_as_float(const Type &type, const Number &number, uint8_t *to) {
    const size_t mantissa_bits = type.kind == CHN_KIND_FLOAT64 ? 53 : type.kind == CHN_KIND_FLOAT32 ? 24 : 8;
    Number whole = number;
    const std::string text = number.text();
    if (whole.make_integer() == Number::Fit::exact && significant_bits(whole.digits) > mantissa_bits) {
        fail_precision(text, type);
    }
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
        fail_range(text, type);
    store_float(type, value, to);
}

bool store_integer(const Type &type, const WideInt &whole, uint8_t *to) {
    if (!whole.to_bytes({to, type.width}, stores_signed(type))) return false;
    if (is_integer(type)) return true;
    if (type.kind == CHN_KIND_DECIMAL) return fits_digits(whole, type.precision);
    const auto value = static_cast<int64_t>(whole.negative ? 0 - whole.limbs[0] : whole.limbs[0]);
    if (is_enum(type)) return find_enum_entry(type, value) != nullptr;
    const IntegerRange range = plain_integers(type);
    return value >= range.lowest && value <= range.highest;
}

[[noreturn]] void fail_to_hold(const Number &number, const Type &type) {
    if (is_enum(type)) fail(CHN_ERR_VALUE, number.text(), " is not a value of ", in_quotes(type.name()));
    fail_range(number.text(), type);
}

} // namespace

bool stores_signed(const Type &type) {
    const bool natural = (type.kind >= CHN_KIND_BOOL && type.kind <= CHN_KIND_UINT256) ||
                         type.kind == CHN_KIND_DATE || type.kind == CHN_KIND_DATETIME ||
                         type.kind == CHN_KIND_IPV4;
    return !natural;
}

IntegerRange plain_integers(const Type &type) {
    switch (type.kind) {
    case CHN_KIND_BOOL: return {0, 1};
    case CHN_KIND_UINT8: return {0, UINT8_MAX};
    case CHN_KIND_UINT16:
    case CHN_KIND_DATE: return {0, UINT16_MAX};
    case CHN_KIND_UINT32:
    case CHN_KIND_DATETIME:
    case CHN_KIND_IPV4: return {0, UINT32_MAX};
    case CHN_KIND_UINT64: return {0, INT64_MAX};
    case CHN_KIND_INT8: return {INT8_MIN, INT8_MAX};
    case CHN_KIND_INT16: return {INT16_MIN, INT16_MAX};
    case CHN_KIND_INT32: return {INT32_MIN, INT32_MAX};
    case CHN_KIND_INT64:
    case CHN_KIND_INTERVAL: return {INT64_MIN, INT64_MAX};
    case CHN_KIND_DATE32: return calendar_days;
    case CHN_KIND_DATETIME64:
        return ticks_within(calendar_days.lowest * seconds_per_day,
                            (calendar_days.highest + 1) * seconds_per_day - 1, type.scale);
    case CHN_KIND_TIME:
    case CHN_KIND_TIME64: {
        const int64_t highest = ticks_within(0, longest_time, type.scale).highest;
        return {-highest, highest};
    }
    default: return {};
    }
}

const EnumEntry *find_enum_entry(const Type &type, int64_t value) {
    const auto found = std::partition_point(type.enum_entries.begin(), type.enum_entries.end(),
                                            [value](const EnumEntry &entry) { return entry.value < value; });
    return found != type.enum_entries.end() && found->value == value ? &*found : nullptr;
}

void store_number(const Type &type, const Number &number, uint8_t *to) {
    if (is_float(type)) return store_number_as_float(type, number, to);
    if (type.kind == CHN_KIND_NOTHING || type.kind == CHN_KIND_UUID || type.kind == CHN_KIND_IPV6) {
        fail(CHN_ERR_VALUE, type.name(), " cannot take a number");
    }
    Number whole = number.shifted(type.kind == CHN_KIND_DECIMAL ? type.scale : 0);
    const Number::Fit fit = whole.make_integer();
    if (fit == Number::Fit::fraction) fail_precision(number.text(), type);
    if (fit == Number::Fit::too_large || !store_integer(type, whole.digits, to)) fail_to_hold(number, type);
}

void store_double(const Type &type, double value, uint8_t *to) {
    if (is_float(type)) return store_float(type, value, to);
    // For a time, it might mean seconds as well as ticks.
    if (!is_integer(type) && type.kind != CHN_KIND_DECIMAL && type.kind != CHN_KIND_BOOL) {
        fail(CHN_ERR_VALUE, type.name(), " cannot take a floating-point number");
    }
    constexpr double two_to_the_256 = 0x1p256;
    if (!(std::abs(value) < two_to_the_256)) fail_range(double_text(value), type);
    // An integer takes the exact value, and a Decimal the shortest digits that mean it: 0.1 for 0.1.
    char text[400];
    const auto format = is_integer(type) ? std::chars_format::fixed : std::chars_format::scientific;
    const char *end = std::to_chars(std::begin(text), std::end(text), value, format).ptr;
    store_number(type, Number::parse({text, end}).value(), to);
}

void check_raw_value(const Type &type, const uint8_t *value) {
    if (type.kind != CHN_KIND_DECIMAL && !is_enum(type)) return;
    const WideInt whole = WideInt::from_bytes({value, type.width}, true);
    uint8_t unused[widest_number];
    if (!store_integer(type, whole, unused)) fail_to_hold({whole, -int64_t{type.scale}}, type);
}

} // namespace chn
