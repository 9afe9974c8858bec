#include "values/value.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "values/calendar.hpp"

namespace chn {

int64_t unit_length(chn_unit unit) {
    constexpr int64_t second = nanoseconds_per_second;
    constexpr int64_t day = seconds_per_day * second;
    constexpr int64_t lengths[] = {1,   1'000,   1'000'000, second, 60 * second, 3600 * second,
                                   day, 7 * day, 1,         3,      12};
    if (unit < 0 || unit >= std::ssize(lengths))
        fail(CHN_ERR_MISUSE, "the unit ", unit, " is not one of the CHN_UNIT_ constants");
    return lengths[unit];
}

Moment Moment::of(int64_t count, chn_unit unit, int32_t nanoseconds, int32_t utc_offset) {
    Moment moment{0, 0, utc_offset};
    if (moment.has_zone() && (utc_offset < -seconds_per_day || utc_offset > seconds_per_day)) {
        fail(CHN_ERR_MISUSE, "an offset from UTC is at most a day, not ", utc_offset, " seconds");
    }
    // Far beyond any column, and near enough that nothing below overflows.
    constexpr int64_t farthest_count = int64_t{1} << 40;
    const int64_t length = unit_length(unit);
    int64_t rest = nanoseconds;
    if (unit < CHN_UNIT_SECOND) {
        const int64_t per_second = nanoseconds_per_second / length;
        moment.seconds = floor_divide(count, per_second);
        rest += floor_modulo(count, per_second) * length;
    } else if (!counts_months(unit)) {
        moment.seconds =
            std::clamp(count, -farthest_count, farthest_count) * (length / nanoseconds_per_second);
    } else {
        const int64_t months = std::clamp<int64_t>(count, INT32_MIN, INT32_MAX) * length;
        const CivilDate first{1970 + floor_divide(months, 12),
                              static_cast<uint32_t>(floor_modulo(months, 12)) + 1, 1};
        moment.seconds = days_from_civil(first) * seconds_per_day;
    }
    moment.seconds += floor_divide(rest, nanoseconds_per_second);
    moment.nanoseconds = static_cast<int32_t>(floor_modulo(rest, nanoseconds_per_second));
    moment.is_date = unit >= CHN_UNIT_DAY && nanoseconds == 0 && !moment.has_zone();
    return moment;
}

Duration Duration::of(int64_t count, chn_unit unit, int32_t nanoseconds) {
    const __int128_t amount = __int128_t{count} * unit_length(unit);
    if (counts_months(unit) && nanoseconds != 0)
        fail(CHN_ERR_VALUE, "months have no fixed length, so nanoseconds cannot be added to them");
    return {amount + nanoseconds, nanoseconds != 0 ? std::min<chn_unit>(unit, CHN_UNIT_SECOND) : unit};
}

Value Value::of_digits(std::string_view digits) {
    const std::optional<Number> number = Number::parse(digits);
    if (!number) fail(CHN_ERR_VALUE, in_quotes(digits), " is not a finite number");
    const size_t point = digits.find('.');
    const size_t mark = digits.find_first_of("eE");
    if (point == digits.npos && mark == digits.npos) return {Kind::integer, *number};
    // Zeros at the end are part of its scale.
    return {Kind::decimal, mark == digits.npos ? number->with_scale(digits.size() - point - 1) : *number};
}

std::string_view Value::noun() const {
    switch (kind) {
    case Kind::null: return "NULL";
    case Kind::column_default: return "DEFAULT";
    case Kind::boolean: return "a Bool";
    case Kind::integer: return "an integer";
    case Kind::decimal: return "a decimal number";
    case Kind::real:
    case Kind::single: return "a floating-point number";
    case Kind::text: return "text";
    case Kind::digits: return "a number";
    case Kind::bytes: return "bytes";
    case Kind::raw: return "raw bytes";
    case Kind::uuid: return "a UUID";
    case Kind::moment: return moment().is_date ? "a date" : "a time";
    case Kind::duration: return "a length of time";
    case Kind::sequence:
    case Kind::list: return "a list of values";
    case Kind::tuple:
    case Kind::record: return "a tuple";
    case Kind::map: return "a map";
    case Kind::object: break;
    }
    return "a JSON object";
}

void check_value_depth(size_t depth) {
    check_limit("the nesting of a value", depth, "max_type_depth", Limits{}.max_type_depth);
}

} // namespace chn
