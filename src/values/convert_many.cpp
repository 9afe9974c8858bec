#include "values/convert_many.hpp"

#include "base/bytes.hpp"
#include "values/calendar.hpp"
#include "values/convert.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace chn {
namespace {

using Integers = std::span<int64_t>;

constexpr uint32_t int64_digits = 18;

bool multiply_all(Integers values, int64_t factor) {
    if (factor == 1) return true;
    return std::ranges::none_of(
        values, [factor](int64_t &value) { return __builtin_mul_overflow(value, factor, &value); });
}

bool divide_all_exactly(Integers values, int64_t divisor) {
    for (int64_t &value : values) {
        if (value % divisor != 0) return false;
        value /= divisor;
    }
    return true;
}

// From ticks of one length to those of another, where one is a multiple of the other.
bool rescale_exactly(Integers values, int64_t from, int64_t to) {
    return from >= to ? multiply_all(values, from / to) : divide_all_exactly(values, to / from);
}

bool rescale_floored(Integers values, int64_t from, int64_t to) {
    if (from >= to) return multiply_all(values, from / to);
    const int64_t divisor = to / from;
    for (int64_t &value : values) value = floor_divide(value, divisor);
    return true;
}

// The int64_t values that the type holds exactly.
IntegerRange exact_integers(const Type &type) {
    if (type.is(Family::real)) {
        const int64_t largest = int64_t{1} << (type.width == sizeof(double) ? 53 : 24);
        return type.kind == CHN_KIND_BFLOAT16 ? IntegerRange{} : IntegerRange{-largest, largest};
    }
    if (type.is(Family::decimal) && type.precision <= int64_digits) {
        const auto largest = static_cast<int64_t>(power_of_ten(type.precision)) - 1;
        return {-largest, largest};
    }
    if (type.is(Family::integer, Family::decimal) && type.width > sizeof(int64_t))
        return {stores_signed(type) ? INT64_MIN : 0, INT64_MAX};
    return plain_integers(type);
}

bool holds_all(IntegerRange range, Integers values) {
    const auto lowest = static_cast<uint64_t>(range.lowest);
    uint64_t farthest = 0;
    for (const int64_t value : values) farthest = std::max(farthest, static_cast<uint64_t>(value) - lowest);
    return range.lowest <= range.highest && farthest <= static_cast<uint64_t>(range.highest) - lowest;
}

template <class To, class From>
void store_all_as(std::span<From> values, uint8_t *to) {
    for (size_t i = 0; i < values.size(); i++) store(to + i * sizeof(To), static_cast<To>(values[i]));
}

void store_unchecked(const Type &type, Integers values, uint8_t *to) {
    const bool as_float = type.is(Family::real);
    switch (type.width) {
    case 1: return store_all_as<uint8_t>(values, to);
    case 2: return store_all_as<uint16_t>(values, to);
    case 4: return as_float ? store_all_as<float>(values, to) : store_all_as<uint32_t>(values, to);
    case 8: return as_float ? store_all_as<double>(values, to) : store_all_as<int64_t>(values, to);
    default:
        for (const int64_t value : values) {
            std::memset(to, value < 0 ? 0xFF : 0, type.width);
            store(to, value);
            to += type.width;
        }
    }
}

// The values are in the type's own units.
bool store_units(const Type &type, Integers values, uint8_t *to) {
    if (!holds_all(exact_integers(type), values)) return false;
    store_unchecked(type, values, to);
    return true;
}

bool store_as_singles(std::span<const double> values, uint8_t *to) {
    unsigned overflows = 0;
    for (const double value : values) {
        overflows |= static_cast<unsigned>(std::abs(value) > double{std::numeric_limits<float>::max()}) &
                     static_cast<unsigned>(std::abs(value) != double{INFINITY});
    }
    if (overflows == 0) store_all_as<float>(values, to);
    return overflows == 0;
}

// Moves counts of `tick` nanoseconds, which is at most a second, by the offset that each second has.
template <class OffsetAt>
bool add_offsets(Integers values, int64_t tick, OffsetAt &&offset_at) {
    const int64_t per_second = nanoseconds_per_second / tick;
    return std::ranges::none_of(values, [&](int64_t &value) {
        const int64_t seconds = per_second == 1 ? value : floor_divide(value, per_second);
        int64_t shift = 0;
        return __builtin_mul_overflow(offset_at(seconds), per_second, &shift) ||
               __builtin_add_overflow(value, shift, &value);
    });
}

} // namespace

bool store_many_integers(const Type &type, Integers values, uint8_t *to) {
    if (type.is(Family::decimal)) return store_many_decimals(type, values, 0, to);
    if (type.is(Family::enumeration)) {
        if (!std::ranges::all_of(values, [&](int64_t value) { return find_enum_entry(type, value); }))
            return false;
        store_unchecked(type, values, to);
        return true;
    }
    const IntegerRange ambiguous = ambiguous_integers(type);
    if (ambiguous.lowest <= ambiguous.highest &&
        std::ranges::any_of(values, [=](int64_t value) { return ambiguous.holds(value); }))
        return false;
    return store_units(type, values, to);
}

bool store_many_decimals(const Type &type, Integers values, int32_t scale, uint8_t *to) {
    if (!type.is(Family::boolean, Family::integer, Family::real, Family::decimal)) return false;
    const int64_t power = (type.is(Family::decimal) ? int64_t{type.scale} : 0) - scale;
    if (std::abs(power) > int64_digits) return false;
    const auto factor = static_cast<int64_t>(power_of_ten(static_cast<uint32_t>(std::abs(power))));
    return (power >= 0 ? multiply_all : divide_all_exactly)(values, factor) && store_units(type, values, to);
}

bool store_many_reals(const Type &type, std::span<const double> values, bool is_single, int64_t *scratch,
                      uint8_t *to) {
    if (type.kind == CHN_KIND_FLOAT32) return store_as_singles(values, to);
    if (type.kind == CHN_KIND_FLOAT64) {
        store_all_as<double>(values, to);
        return true;
    }
    if (!type.is(Family::boolean, Family::integer, Family::decimal) || type.scale > int64_digits)
        return false;

    // A decimal this short that reads as the float is its shortest digits, so there is nothing to round.
    const double limit = !type.is(Family::decimal) ? 0x1p52 : is_single ? 1e6 : 1e15;
    const auto factor = static_cast<double>(power_of_ten(type.scale));
    for (size_t i = 0; i < values.size(); i++) {
        const double scaled = values[i] * factor;
        if (!(std::abs(scaled) < limit)) return false;
        scratch[i] = static_cast<int64_t>(scaled + std::copysign(0.5, scaled));
        if (static_cast<double>(scratch[i]) / factor != values[i]) return false;
    }
    return store_units(type, {scratch, values.size()}, to);
}

bool store_many_instants(const Type &type, Integers values, chn_unit unit, std::string_view clock,
                         uint8_t *to) {
    if (!type.is(Family::date, Family::datetime) || unit > CHN_UNIT_SECOND) return false;
    if (type.is(Family::date)) {
        const Zone &zone = Zone::named(clock);
        if (!add_offsets(values, unit_length(unit), [&](int64_t second) { return zone.offset_at(second); }))
            return false;
    }
    return rescale_floored(values, unit_length(unit), tick_length(type)) && store_units(type, values, to);
}

bool store_many_wall_times(const Type &type, Integers values, chn_unit unit, std::string_view default_zone,
                           uint8_t *to) {
    if (!type.is(Family::date, Family::datetime) || unit > CHN_UNIT_DAY) return false;
    int64_t tick = unit_length(unit);
    if (type.is(Family::date))
        return rescale_floored(values, tick, tick_length(type)) && store_units(type, values, to);

    // Seconds, or the type's ticks if those are finer, and never more digits than were given.
    const int64_t coarser = std::clamp<int64_t>(tick, tick_length(type), nanoseconds_per_second);
    if (!rescale_floored(values, std::exchange(tick, coarser), coarser)) return false;
    const Zone &zone = Zone::named(type.time_zone.empty() ? default_zone : type.time_zone);
    if (&zone != &Zone::named("UTC")) {
        constexpr int64_t farthest = int64_t{1} << 40;
        bool is_usual = true;
        const auto offset_at = [&](int64_t wall) {
            wall = std::clamp(wall, -farthest, farthest);
            const int64_t instant = zone.instant_of(wall);
            // A date whose midnight the clocks skip has a rule of its own.
            if (unit == CHN_UNIT_DAY && instant + zone.offset_at(instant) != wall) is_usual = false;
            return instant - wall;
        };
        if (!add_offsets(values, tick, offset_at) || !is_usual) return false;
    }
    return rescale_exactly(values, tick, tick_length(type)) && store_units(type, values, to);
}

bool store_many_durations(const Type &type, Integers values, chn_unit unit, uint8_t *to) {
    if (!type.is(Family::time, Family::interval) || counts_months(unit) ||
        (type.is(Family::interval) && counts_months(static_cast<chn_unit>(type.interval_unit))))
        return false;
    return rescale_exactly(values, unit_length(unit), tick_length(type)) && store_units(type, values, to);
}

} // namespace chn
