// Numbers and bytes.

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

std::string double_text(double value) {
    char text[32];
    return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

// To the nearest, and ties to even.
void store_float(const Type &type, double value, uint8_t *to) {
    if (type.kind == CHN_KIND_FLOAT64) return store(to, value);
    auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    if (type.kind == CHN_KIND_BFLOAT16) {
        // Rounding to a Float32 first must not make a tie of what was none.
        const double error = std::abs(value) - std::abs(double{std::bit_cast<float>(bits)});
        const uint32_t rounds_tie_up = error > 0 ? 1 : error < 0 ? 0 : bits >> 16 & 1;
        bits = (std::isnan(value) ? bits | 0x400000 : bits + 0x7FFF + rounds_tie_up) & 0xFFFF0000;
    }
    if (std::isinf(std::bit_cast<float>(bits)) != std::isinf(value)) fail_range(double_text(value), type);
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
    store_text(type, text, {}, to);
}

bool store_integer(const Type &type, const WideInt &whole, uint8_t *to) {
    if (!whole.to_bytes({to, type.width}, stores_signed(type))) return false;
    if (type.is(Family::integer)) return true;
    if (type.is(Family::decimal)) return fits_digits(whole, type.precision);
    const auto value = static_cast<int64_t>(whole.negative ? 0 - whole.limbs[0] : whole.limbs[0]);
    if (type.is(Family::enumeration)) return find_enum_entry(type, value) != nullptr;
    return plain_integers(type).holds(value);
}

[[noreturn]] void fail_to_hold(const Number &number, const Type &type) {
    if (type.is(Family::enumeration))
        fail(CHN_ERR_VALUE, number.text(), " is not a value of ", in_quotes(type.name()));
    fail_range(number.text(), type);
}

} // namespace

void fail_range(std::string_view value, const Type &type) {
    fail(CHN_ERR_VALUE, value, " is out of range for ", type.name());
}

void fail_precision(std::string_view value, const Type &type) {
    fail(CHN_ERR_VALUE, value, " would lose precision in ", type.name());
}

void fail_to_take(const Type &type, std::string_view what) {
    fail(CHN_ERR_VALUE, type.name(), " cannot take ", what);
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

IntegerRange ambiguous_integers(const Type &type) {
    return type.is(Family::datetime) && type.scale != 0 ? IntegerRange{100'000'000, 9'999'999'999}
                                                        : IntegerRange{};
}

void store_number(const Type &type, const Number &number, uint8_t *to) {
    if (type.is(Family::real)) return store_number_as_float(type, number, to);
    if (kind_info(type.kind).storage == CHN_STORAGE_BYTES) fail_to_take(type, "a number");
    Number whole = number.shifted(type.is(Family::decimal) ? type.scale : 0);
    const Number::Fit fit = whole.make_integer();
    if (fit == Number::Fit::fraction) fail_precision(number.text(), type);
    if (fit == Number::Fit::too_large || !store_integer(type, whole.digits, to)) fail_to_hold(number, type);
    if (type.is(Family::datetime) && type.scale != 0 && ambiguous_integers(type).holds(load<int64_t>(to))) {
        fail(CHN_ERR_VALUE, number.text(), " could be seconds or ticks of ", type.name(),
             ": give it as a time, or as text");
    }
}

void store_real(const Type &type, double value, bool is_single, uint8_t *to) {
    if (type.is(Family::real)) return store_float(type, value, to);
    if (!type.is(Family::boolean, Family::integer, Family::decimal, Family::datetime, Family::time)) {
        fail_to_take(type, "a floating-point number");
    }
    constexpr double two_to_the_256 = 0x1p256;
    if (!(std::abs(value) < two_to_the_256)) fail_range(double_text(value), type);
    if (type.is(Family::boolean, Family::integer)) {
        if (value != std::trunc(value)) fail_precision(double_text(value), type);
        char text[96];
        const char *end = std::to_chars(text, std::end(text), value, std::chars_format::fixed, 0).ptr;
        return store_number(type, Number::parse({text, end}).value(), to);
    }
    const Number digits = Number::shortest(value, is_single);
    if (!type.is(Family::decimal)) return store_seconds(type, digits, to);
    store_number(type, digits.shifted(type.scale).rounded().shifted(-int64_t{type.scale}), to);
}

bool store_bytes(const Type &type, std::string_view bytes, std::string_view default_zone, uint8_t *to) {
    constexpr size_t ipv4_size = 4;
    const uint8_t *from = as_bytes(bytes).data();
    if (type.kind == CHN_KIND_IPV6 && bytes.size() == ipv4_size) {
        std::memcpy(to, "\0\0\0\0\0\0\0\0\0\0\xFF\xFF", type.width - ipv4_size);
        std::memcpy(to + type.width - ipv4_size, from, ipv4_size);
    } else if (bytes.size() != type.width || (type.width <= sizeof(uint64_t) && type.kind != CHN_KIND_IPV4)) {
        return store_text(type, bytes, default_zone, to);
    } else if (type.is(Family::uuid)) {
        swap_uuid_order(from, to);
    } else if (type.kind == CHN_KIND_IPV4) {
        std::reverse_copy(from, from + type.width, to);
    } else {
        check_raw_value(type, from);
        std::memcpy(to, from, type.width);
    }
    return false;
}

bool store_value(const Type &type, const Value &value, std::string_view default_zone, uint8_t *to) {
    using enum Value::Kind;
    const bool takes_numbers = type.is(Family::boolean, Family::integer, Family::real, Family::decimal);
    switch (value.kind) {
    case boolean:
        if (!takes_numbers) break;
        [[fallthrough]];
    case integer: store_number(type, value.number(), to); return false;
    case decimal:
        (type.is(Family::datetime, Family::time) ? store_seconds : store_number)(type, value.number(), to);
        return false;
    case real:
    case single: store_real(type, value.real(), value.is(single), to); return false;
    case text: return store_text(type, value.text(), default_zone, to);
    case digits:
        if (type.is(Family::real, Family::datetime)) return store_text(type, value.text(), default_zone, to);
        return store_value(type, Value::of_digits(value.text()), default_zone, to);
    case bytes: return store_bytes(type, value.text(), default_zone, to);
    case uuid:
        if (!type.is(Family::uuid)) break;
        swap_uuid_order(as_bytes(value.text()).data(), to);
        return false;
    case moment: return store_moment(type, value.moment(), default_zone, to);
    case duration: store_duration(type, value.duration(), to); return false;
    default: break;
    }
    fail_to_take(type, value.noun());
}

void check_raw_value(const Type &type, const uint8_t *value) {
    if (!type.is(Family::boolean, Family::decimal, Family::enumeration, Family::date, Family::datetime,
                 Family::time))
        return;
    const WideInt whole = WideInt::from_bytes({value, type.width}, stores_signed(type));
    uint8_t unused[widest_number];
    if (store_integer(type, whole, unused)) return;
    fail_to_hold({whole, type.is(Family::decimal) ? -int64_t{type.scale} : 0}, type);
}

void swap_uuid_order(const uint8_t *from, uint8_t *to) {
    store(to, __builtin_bswap64(load<uint64_t>(from)));
    store(to + 8, __builtin_bswap64(load<uint64_t>(from + 8)));
}

} // namespace chn
