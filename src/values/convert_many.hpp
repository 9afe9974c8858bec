#pragma once

// The rules of convert.hpp for many 64-bit values at once, in loops that vectorise.
//
// Each function stores all of the values, side by side, just as store_value would. Or it returns false,
// having stored anything: then store_value must take them one by one, and may well accept them. The values
// that are given are overwritten.

#include "types/type.hpp"
#include "values/zone.hpp"

#include <span>

namespace chn {

// Bare integers.
bool store_many_integers(const Type &type, std::span<int64_t> values, uint8_t *to);

// Numbers with `scale` digits after the point. Bools have none.
bool store_many_decimals(const Type &type, std::span<int64_t> values, int32_t scale, uint8_t *to);

// `scratch` has room for as many integers.
bool store_many_reals(const Type &type, std::span<const double> values, bool is_single, int64_t *scratch,
                      uint8_t *to);

// Counts of a unit since 1970 in UTC. `clock` is the name of the zone that they were given in.
bool store_many_instants(const Type &type, std::span<int64_t> values, chn_unit unit, std::string_view clock,
                         uint8_t *to);

// The same on a wall clock; counts of days are dates.
bool store_many_wall_times(const Type &type, std::span<int64_t> values, chn_unit unit,
                           std::string_view default_zone, uint8_t *to);

bool store_many_durations(const Type &type, std::span<int64_t> values, chn_unit unit, uint8_t *to);

} // namespace chn
