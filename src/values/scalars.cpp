#include "values/scalars.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "values/calendar.hpp"
#include "values/convert.hpp"

#include <charconv>

namespace chn {
namespace {

// The server shows what lies outside these bounds as the bound itself.
constexpr int64_t first_shown_day = days_from_civil({0, 1, 1});
constexpr int64_t last_shown_day = days_from_civil({9999, 12, 31});
constexpr int64_t first_shown_second = first_shown_day * seconds_per_day;
constexpr int64_t last_shown_second = (last_shown_day + 1) * seconds_per_day - 1;
constexpr uint64_t longest_shown_time = 1000 * 3600 - 1;

template <class Integer>
char *put_integer(char *to, const uint8_t *value) {
    return std::to_chars(to, to + max_literal_size, load<Integer>(value)).ptr;
}

char *put_padded(char *to, uint64_t value, size_t digits) {
    for (size_t i = digits; i-- > 0; value /= 10) to[i] = static_cast<char>('0' + value % 10);
    return to + digits;
}

char *put_field(char *to, char separator, uint32_t value) {
    to[0] = separator;
    to[1] = static_cast<char>('0' + value / 10);
    to[2] = static_cast<char>('0' + value % 10);
    return to + 3;
}

char *put_date(char *to, int64_t days) {
    const CivilDate date = civil_from_days(std::clamp(days, first_shown_day, last_shown_day));
    to = put_padded(to, static_cast<uint64_t>(date.year), 4);
    return put_field(put_field(to, '-', date.month), '-', date.day);
}

char *put_clock(char *to, uint32_t seconds, uint64_t fraction, uint32_t scale) {
    const uint32_t hours = seconds / 3600;
    to = put_padded(to, hours, hours >= 100 ? 3 : 2);
    to = put_field(put_field(to, ':', seconds / 60 % 60), ':', seconds % 60);
    if (scale == 0) return to;
    *to++ = '.';
    return put_padded(to, fraction, scale);
}

char *put_duration(char *to, int64_t ticks, uint32_t scale) {
    if (ticks < 0) *to++ = '-';
    const uint64_t magnitude = ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : static_cast<uint64_t>(ticks);
    const uint64_t unit = power_of_ten(scale);
    return put_clock(to, static_cast<uint32_t>(std::min(magnitude / unit, longest_shown_time)),
                     magnitude % unit, scale);
}

// The fewest of 0, 3, 6 and 9 digits that show a fraction whole.
uint32_t scale_needed(int64_t nanoseconds) {
    return nanoseconds == 0 ? 0 : nanoseconds % 1'000'000 == 0 ? 3 : nanoseconds % 1'000 == 0 ? 6 : 9;
}

} // namespace

double load_real(const Type &type, const uint8_t *value) {
    if (type.kind == CHN_KIND_FLOAT64) return load<double>(value);
    return type.kind == CHN_KIND_FLOAT32 ? load<float>(value)
                                         : std::bit_cast<float>(uint32_t{load<uint16_t>(value)} << 16);
}

int64_t load_ticks(const Type &type, const uint8_t *value) {
    const bool is_signed = stores_signed(type);
    switch (type.width) {
    case 1: return is_signed ? load<int8_t>(value) : load<uint8_t>(value);
    case 2: return is_signed ? load<int16_t>(value) : load<uint16_t>(value);
    case 4: return is_signed ? int64_t{load<int32_t>(value)} : load<uint32_t>(value);
    default: return load<int64_t>(value);
    }
}

const std::string &enum_label(const Type &type, const uint8_t *bytes) {
    const int64_t value = load_ticks(type, bytes);
    const EnumEntry *entry = find_enum_entry(type, value);
    if (entry == nullptr)
        fail(CHN_ERR_VALUE, "the value ", value, " has no label in ", in_quotes(type.name()));
    return entry->label;
}

Moment load_instant(const Type &type, const uint8_t *value) {
    if (type.kind == CHN_KIND_DATETIME) return {load<uint32_t>(value), 0, 0};
    constexpr int64_t farthest_second = int64_t{1} << 62; // leaves room for an offset
    const auto ticks = load<int64_t>(value);
    const auto per_second = static_cast<int64_t>(power_of_ten(type.scale));
    const auto fraction =
        static_cast<uint64_t>(floor_modulo(ticks, per_second)) * power_of_ten(9 - type.scale);
    return {std::clamp(floor_divide(ticks, per_second), -farthest_second, farthest_second),
            static_cast<int32_t>(fraction), 0};
}

char *put_wall_clock(char *to, const Moment &moment, uint32_t scale, char separator) {
    const int64_t local = std::clamp(moment.wall_seconds(), first_shown_second, last_shown_second);
    to = put_date(to, floor_divide(local, seconds_per_day));
    *to++ = separator;
    const uint64_t fraction =
        scale == 0 ? 0 : static_cast<uint64_t>(moment.nanoseconds) / power_of_ten(9 - scale);
    return put_clock(to, static_cast<uint32_t>(floor_modulo(local, seconds_per_day)), fraction, scale);
}

char *put_unix_time(char *to, int64_t ticks, uint32_t scale) {
    if (ticks < 0) *to++ = '-';
    const uint64_t magnitude = ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : static_cast<uint64_t>(ticks);
    const uint64_t seconds = magnitude / power_of_ten(scale);
    to = seconds < power_of_ten(10) ? put_padded(to, seconds, 10) : std::to_chars(to, to + 20, seconds).ptr;
    if (scale == 0) return to;
    *to++ = '.';
    return put_padded(to, magnitude % power_of_ten(scale), scale);
}

std::string moment_text(const Moment &moment) {
    const int64_t wall = moment.wall_seconds();
    if (wall < first_shown_second) return "a time before the year 0";
    if (wall > last_shown_second) return "a time after the year 9999";
    char text[max_literal_size];
    if (moment.is_date) return {text, put_date(text, floor_divide(wall, seconds_per_day))};
    char *end = put_wall_clock(text, moment, scale_needed(moment.nanoseconds));
    if (!moment.has_zone()) return {text, end};
    *end++ = moment.utc_offset < 0 ? '-' : '+';
    end = put_clock(end, static_cast<uint32_t>(std::abs(moment.utc_offset)), 0, 0);
    return {text, moment.utc_offset % 60 == 0 ? end - 3 : end};
}

std::string duration_text(const Duration &duration) {
    const Number amount = Number::of(duration.amount);
    if (counts_months(duration.unit)) return amount.text() + " months";
    const __int128_t seconds = duration.amount / nanoseconds_per_second;
    if (seconds > longest_shown_time || -seconds > longest_shown_time)
        return amount.shifted(-9).text() + " seconds";
    const uint32_t scale = scale_needed(static_cast<int64_t>(duration.amount % nanoseconds_per_second));
    char text[max_literal_size];
    return {text, put_duration(text, static_cast<int64_t>(duration.amount / power_of_ten(9 - scale)), scale)};
}

std::string scalar_text(const Value &value) {
    using enum Value::Kind;
    char shown[max_literal_size];
    switch (value.kind) {
    case boolean: return value.number().digits.is_zero() ? "false" : "true";
    case integer:
    case decimal: return value.number().text();
    case real: return {shown, put_float(shown, value.real())};
    case single: return {shown, put_float(shown, static_cast<float>(value.real()))};
    case uuid: {
        uint8_t stored[16];
        swap_uuid_order(as_bytes(value.text()).data(), stored);
        return {shown, put_uuid(shown, stored)};
    }
    case moment: return moment_text(value.moment());
    case duration: return duration_text(value.duration());
    case text:
    case digits:
    case bytes:
    case raw: return value.text();
    default: fail(CHN_ERR_VALUE, "expected a single value, not ", value.noun());
    }
}

char *put_scalar(char *to, const Type &type, const uint8_t *value) {
    switch (type.kind) {
    case CHN_KIND_BOOL: return *value != 0 ? std::copy_n("true", 4, to) : std::copy_n("false", 5, to);
    case CHN_KIND_UINT8: return put_integer<uint8_t>(to, value);
    case CHN_KIND_UINT16: return put_integer<uint16_t>(to, value);
    case CHN_KIND_UINT32: return put_integer<uint32_t>(to, value);
    case CHN_KIND_UINT64: return put_integer<uint64_t>(to, value);
    case CHN_KIND_INT8: return put_integer<int8_t>(to, value);
    case CHN_KIND_INT16: return put_integer<int16_t>(to, value);
    case CHN_KIND_INT32: return put_integer<int32_t>(to, value);
    case CHN_KIND_INT64:
    case CHN_KIND_INTERVAL: return put_integer<int64_t>(to, value);
    case CHN_KIND_UINT128:
    case CHN_KIND_UINT256: return put_scaled(to, WideInt::from_bytes({value, type.width}, false), 0);
    case CHN_KIND_INT128:
    case CHN_KIND_INT256:
    case CHN_KIND_DECIMAL: return put_scaled(to, WideInt::from_bytes({value, type.width}, true), type.scale);
    case CHN_KIND_BFLOAT16: return put_float(to, std::bit_cast<float>(uint32_t{load<uint16_t>(value)} << 16));
    case CHN_KIND_FLOAT32: return put_float(to, load<float>(value));
    case CHN_KIND_FLOAT64: return put_float(to, load<double>(value));
    case CHN_KIND_DATE: return put_date(to, load<uint16_t>(value));
    case CHN_KIND_DATE32: return put_date(to, load<int32_t>(value));
    case CHN_KIND_TIME: return put_duration(to, load<int32_t>(value), 0);
    case CHN_KIND_TIME64: return put_duration(to, load<int64_t>(value), type.scale);
    case CHN_KIND_UUID: return put_uuid(to, value);
    case CHN_KIND_IPV4: return put_ipv4(to, value);
    case CHN_KIND_IPV6: return put_ipv6(to, value);
    default: fail(CHN_ERR_INTERNAL, type.name(), " is not a scalar");
    }
}

} // namespace chn
