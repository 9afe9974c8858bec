// Dates, times and lengths of time.

#include "base/error.hpp"
#include "values/calendar.hpp"
#include "values/convert.hpp"
#include "values/scalars.hpp"
#include "values/zone.hpp"

namespace chn {
namespace {

bool store_ticks(const Type &type, __int128_t ticks, uint8_t *to) {
    if (!plain_integers(type).holds(ticks)) return false;
    std::memcpy(to, &ticks, type.width);
    return true;
}

} // namespace

int64_t tick_length(const Type &type) {
    if (type.is(Family::interval)) return unit_length(static_cast<chn_unit>(type.interval_unit));
    if (type.is(Family::date)) return unit_length(CHN_UNIT_DAY);
    return static_cast<int64_t>(power_of_ten(9 - type.scale));
}

bool store_moment(const Type &type, const Moment &moment, std::string_view default_zone, uint8_t *to) {
    if (!type.is(Family::date, Family::datetime)) fail_to_take(type, moment.is_date ? "a date" : "a time");
    const bool needs_zone = type.is(Family::datetime) && !moment.has_zone();
    __int128_t ticks = floor_divide(moment.wall_seconds(), seconds_per_day);
    if (type.is(Family::datetime)) {
        int64_t seconds = moment.seconds;
        if (needs_zone) {
            const Zone &zone = Zone::named(type.time_zone.empty() ? default_zone : type.time_zone);
            seconds = zone.instant_of(moment.seconds, moment.utc_offset == CHN_NO_ZONE_LATER);
            // Where the clocks skip midnight, a date must not become the evening before.
            if (moment.is_date) seconds += moment.seconds - (seconds + zone.offset_at(seconds));
        }
        ticks = __int128_t{seconds} * power_of_ten(type.scale) +
                moment.nanoseconds / static_cast<int32_t>(tick_length(type));
    }
    if (!store_ticks(type, ticks, to)) fail_range(in_quotes(moment_text(moment)), type);
    return needs_zone && type.time_zone.empty();
}

void store_duration(const Type &type, const Duration &duration, uint8_t *to) {
    if (!type.is(Family::time, Family::interval)) fail_to_take(type, "a length of time");
    const bool to_months =
        type.is(Family::interval) && counts_months(static_cast<chn_unit>(type.interval_unit));
    if (to_months != counts_months(duration.unit) && duration.amount != 0) {
        fail(CHN_ERR_VALUE, "months have no fixed length, so ", duration_text(duration),
             " cannot be converted to ", type.name());
    }
    // An Interval is a count. A Time drops the digits that it has no room for, as the server does.
    const int64_t tick = tick_length(type);
    if (type.is(Family::interval) && duration.amount % tick != 0)
        fail_precision(duration_text(duration), type);
    if (!store_ticks(type, duration.amount / tick, to)) fail_range(duration_text(duration), type);
}

void store_seconds(const Type &type, const Number &seconds, uint8_t *to) {
    Number ticks = seconds.shifted(type.scale);
    bool has_rest = false;
    for (; ticks.exponent < 0 && !ticks.digits.is_zero(); ticks.exponent++)
        has_rest |= ticks.digits.divide(10) != 0;
    if (ticks.make_integer() == Number::Fit::exact && ticks.digits.fits_one_limb()) {
        __int128_t whole = ticks.digits.limbs[0];
        if (seconds.digits.negative) whole = -whole - (has_rest && type.is(Family::datetime) ? 1 : 0);
        if (store_ticks(type, whole, to)) return;
    }
    fail_range(seconds.text() + " seconds", type);
}

} // namespace chn
