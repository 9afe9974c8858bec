#pragma once

// The rules by which a value goes into a fixed-width type. Rows, buffers, Arrow, parameters and the cell
// getters all come here. Each function fails with CHN_ERR_VALUE, and nothing wraps or is cut.

#include "types/catalog.hpp"
#include "values/value.hpp"

namespace chn {

struct IntegerRange {
    int64_t lowest = 1;
    int64_t highest = 0;

    bool holds(__int128_t value) const { return value >= lowest && value <= highest; }
};

// The int64_t values that the type stores as they are, cut to its width. May be empty.
IntegerRange plain_integers(const Type &type);

// The bare integers that are refused although the type could store them: nine or ten digits for a DateTime64
// with a fraction, which as text are seconds, and as ticks a time in early 1970. May be empty.
IntegerRange ambiguous_integers(const Type &type);

// For a type with a width, other than FixedString and QBit. `default_zone` is for a time with no zone, if the
// type names none either. Returns whether the result depends on that zone.
bool store_value(const Type &type, const Value &value, std::string_view default_zone, uint8_t *to);

// The parts of store_value, for callers that know what they have.
void store_number(const Type &type, const Number &number,
                  uint8_t *to); // for a date or time, its days or ticks
void store_real(const Type &type, double value, bool is_single, uint8_t *to);
bool store_moment(const Type &type, const Moment &moment, std::string_view default_zone, uint8_t *to);
void store_duration(const Type &type, const Duration &duration, uint8_t *to);
bool store_text(const Type &type, std::string_view text, std::string_view default_zone, uint8_t *to);
bool store_bytes(const Type &type, std::string_view bytes, std::string_view default_zone, uint8_t *to);

// A number of seconds, into a DateTime, DateTime64, Time or Time64.
void store_seconds(const Type &type, const Number &seconds, uint8_t *to);

// Checks a value as it is stored: an Enum's label, a Decimal's precision, a Bool's or a time's range.
void check_raw_value(const Type &type, const uint8_t *value);

// The nanoseconds, or months, in one stored unit of a date, time or interval.
int64_t tick_length(const Type &type);

// Swaps a UUID between ClickHouse's two little-endian halves and the order in which it is written.
void swap_uuid_order(const uint8_t *from, uint8_t *to);

[[noreturn]] void fail_range(std::string_view value, const Type &type);
[[noreturn]] void fail_precision(std::string_view value, const Type &type);
[[noreturn]] void fail_to_take(const Type &type, std::string_view what);

} // namespace chn
