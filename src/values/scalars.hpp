#pragma once

// The text of values that needs no escapes.

#include "types/type.hpp"
#include "values/value.hpp"

namespace chn {

// Whether a value stands in quotes inside an array or in JSON.
inline bool is_quoted_scalar(const Type &type) {
    return type.is(Family::date, Family::datetime, Family::time, Family::uuid, Family::address);
}

double load_real(const Type &type, const uint8_t *value);
// For a type whose values are integers of up to 8 bytes.
int64_t load_ticks(const Type &type, const uint8_t *value);
// Fails with CHN_ERR_VALUE for a value that has none.
const std::string &enum_label(const Type &type, const uint8_t *bytes);
// The instant that a DateTime or DateTime64 holds, with an offset of 0.
Moment load_instant(const Type &type, const uint8_t *value);

// These write at most max_literal_size bytes, as the server would, and return their end.
char *put_scalar(char *to, const Type &type, const uint8_t *value); // for any but DateTime and DateTime64
char *put_wall_clock(char *to, const Moment &moment, uint32_t scale, char separator = ' ');
// Seconds since 1970, padded to ten digits so that the server cannot take them for a year or a date.
char *put_unix_time(char *to, int64_t ticks, uint32_t scale);

// With as many digits as they need. A time that has a zone ends in its offset.
std::string moment_text(const Moment &moment);
std::string duration_text(const Duration &duration);

// The text of a value with no items, as a String takes it.
std::string scalar_text(const Value &value);

} // namespace chn
