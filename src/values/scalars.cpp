#include "values/scalars.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "values/calendar.hpp"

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

char *put_datetime(char *to, const Type &type, int64_t ticks, const ZoneRules &zones) {
    const auto unit = static_cast<int64_t>(power_of_ten(type.scale));
    const int64_t seconds = unit == 1 ? ticks : floor_divide(ticks, unit); // a division is slow
    const int64_t utc =
        std::clamp(seconds, first_shown_second - seconds_per_day, last_shown_second + seconds_per_day);
    const int64_t local =
        std::clamp(utc + zones.offset_at(type.time_zone, utc), first_shown_second, last_shown_second);
    to = put_date(to, floor_divide(local, seconds_per_day));
    *to++ = ' ';
    return put_clock(to, static_cast<uint32_t>(floor_modulo(local, seconds_per_day)),
                     unit == 1 ? 0 : static_cast<uint64_t>(floor_modulo(ticks, unit)), type.scale);
}

char *put_duration(char *to, int64_t ticks, uint32_t scale) {
    if (ticks < 0) *to++ = '-';
    const uint64_t magnitude = ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : static_cast<uint64_t>(ticks);
    const uint64_t unit = power_of_ten(scale);
    return put_clock(to, static_cast<uint32_t>(std::min(magnitude / unit, longest_shown_time)),
                     magnitude % unit, scale);
}

} // namespace

int32_t ZoneRules::offset_at(const std::string &zone, int64_t unix_seconds) const {
    if (zone == std::string_view("UTC")) return 0;
    if (function == nullptr) {
        if (zone.empty() || zone == "Etc/UTC") return 0;
        fail(CHN_ERR_UNSUPPORTED, "the time zone ", in_quotes(zone),
             " needs a formatter that was given a zone callback");
    }
    int32_t offset = 0;
    if (function(context, zone.c_str(), unix_seconds, &offset) != CHN_OK) {
        fail(CHN_ERR_CALLBACK, "there are no rules for the ",
             zone.empty() ? "default time zone" : "time zone " + in_quotes(zone));
    }
    return offset;
}

char *put_scalar(char *to, const Type &type, const uint8_t *value, const ZoneRules &zones) {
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
    case CHN_KIND_DATETIME: return put_datetime(to, type, load<uint32_t>(value), zones);
    case CHN_KIND_DATETIME64: return put_datetime(to, type, load<int64_t>(value), zones);
    case CHN_KIND_TIME: return put_duration(to, load<int32_t>(value), 0);
    case CHN_KIND_TIME64: return put_duration(to, load<int64_t>(value), type.scale);
    case CHN_KIND_UUID: return put_uuid(to, value);
    case CHN_KIND_IPV4: return put_ipv4(to, value);
    case CHN_KIND_IPV6: return put_ipv6(to, value);
    default: fail(CHN_ERR_INTERNAL, type.name(), " is not a scalar");
    }
}

} // namespace chn
