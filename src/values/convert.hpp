#pragma once

// Checked conversions into the fixed-width types. Each fails with CHN_ERR_VALUE.

#include "types/type.hpp"
#include "values/number.hpp"

namespace chn {

inline bool is_integer(const Type &type) {
    return type.kind >= CHN_KIND_UINT8 && type.kind <= CHN_KIND_INT256;
}

inline bool is_float(const Type &type) {
    return type.kind >= CHN_KIND_BFLOAT16 && type.kind <= CHN_KIND_FLOAT64;
}

inline bool is_temporal(const Type &type) {
    return type.kind >= CHN_KIND_DATE && type.kind <= CHN_KIND_INTERVAL;
}

inline bool is_enum(const Type &type) {
    return type.kind == CHN_KIND_ENUM8 || type.kind == CHN_KIND_ENUM16;
}

// Whether the integers that the type stores are signed.
bool stores_signed(const Type &type);

struct IntegerRange {
    int64_t lowest = 1;
    int64_t highest = 0;
};

// The int64_t values that the type holds as they are, cut to its width. May be empty.
IntegerRange plain_integers(const Type &type);

// The entry of an Enum that has this value, or null.
const EnumEntry *find_enum_entry(const Type &type, int64_t value);

// For dates, times and intervals, `number` counts their days or ticks.
void store_number(const Type &type, const Number &number, uint8_t *to);

// A narrower float takes the nearest value that it has, unless that is infinite or zero and `value` is not.
void store_double(const Type &type, double value, uint8_t *to);

// Checks an Enum's value or a Decimal's precision.
void check_raw_value(const Type &type, const uint8_t *value);

} // namespace chn
