// Numbers and times. Whole buffers go through 64-bit integers in loops that vectorise. If any value does not
// fit that way, all are converted exactly, one by one, which also finds the row to blame.

#include "arrow/import_column.hpp"
#include "builder/buffers.hpp"
#include "values/convert.hpp"

#include <charconv>
#include <cmath>

namespace chn::arrow {
namespace {

constexpr uint32_t first_month_unit = 8;

// What turns a source's integer into the target's. One of the two is 1.
struct Ratio {
    int64_t multiplier = 1;
    int64_t divisor = 1;

    bool is_one() const { return multiplier == 1 && divisor == 1; }
};

Ratio ratio_of_ticks(int64_t from, int64_t to) {
    return from >= to ? Ratio{from / to, 1} : Ratio{1, to / from};
}

bool counts_months(const Type &type) {
    return type.kind == CHN_KIND_INTERVAL && type.interval_unit >= first_month_unit;
}

bool is_instant(const Type &type) {
    return type.kind >= CHN_KIND_DATE && type.kind <= CHN_KIND_DATETIME64;
}

// In nanoseconds, or for the types that count months, in those.
int64_t tick_of(const Type &type) {
    constexpr int64_t second = nanoseconds_per_second;
    constexpr int64_t day = nanoseconds_per_day;
    constexpr int64_t interval_ticks[] = {1,   1'000,   1'000'000, second, 60 * second, 3600 * second,
                                          day, 7 * day, 1,         3,      12};
    if (type.kind == CHN_KIND_INTERVAL) return interval_ticks[type.interval_unit];
    if (type.kind == CHN_KIND_DATE || type.kind == CHN_KIND_DATE32) return day;
    return second / static_cast<int64_t>(power_of_ten(type.scale));
}

bool is_convertible(const Source &source, const Type &type) {
    const bool is_number = type.is(Family::integer) || type.is(Family::real) ||
                           type.kind == CHN_KIND_DECIMAL || type.kind == CHN_KIND_BOOL;
    switch (source.kind) {
    case SourceKind::integer:
        return is_number || type.is(Family::date, Family::datetime, Family::time, Family::interval) ||
               type.is(Family::enumeration) || type.kind == CHN_KIND_IPV4;
    case SourceKind::boolean:
    case SourceKind::real:
    case SourceKind::decimal: return is_number;
    case SourceKind::instant: return is_instant(type);
    case SourceKind::duration:
        return type.is(Family::date, Family::datetime, Family::time, Family::interval) && !is_instant(type) &&
               !counts_months(type);
    case SourceKind::calendar_interval:
        return type.is(Family::date, Family::datetime, Family::time, Family::interval) && !is_instant(type);
    default: return false;
    }
}

bool is_time(const Source &source) {
    return source.kind >= SourceKind::instant && source.kind <= SourceKind::calendar_interval;
}

std::optional<Ratio> ratio_of(const Source &source, const Type &type) {
    constexpr int64_t most_digits = 18;
    if (is_time(source)) return ratio_of_ticks(std::max<int64_t>(source.tick, 1), tick_of(type));
    const int64_t power = (type.kind == CHN_KIND_DECIMAL ? int64_t{type.scale} : 0) - source.scale;
    if (std::abs(power) > most_digits) return std::nullopt;
    const auto factor = static_cast<int64_t>(power_of_ten(static_cast<uint32_t>(std::abs(power))));
    return power >= 0 ? Ratio{factor, 1} : Ratio{1, factor};
}

const uint8_t *item_at(const Slice &slice, size_t row) {
    return slice.buffer(1) + slice.place(row) * slice.source().width;
}

bool bit_at(const Slice &slice, size_t row) {
    const size_t place = slice.place(row);
    return (slice.buffer(1)[place / 8] >> (place % 8) & 1) != 0;
}

double half_to_double(uint16_t half) {
    const int exponent = half >> 10 & 0x1F;
    const int fraction = half & 0x3FF;
    double magnitude = fraction != 0 ? NAN : INFINITY;
    if (exponent != 0x1F)
        magnitude = std::ldexp(fraction + (exponent != 0 ? 0x400 : 0), std::max(exponent, 1) - 25);
    return half >> 15 != 0 ? -magnitude : magnitude;
}

double real_at(const Slice &slice, size_t row) {
    const uint8_t *item = item_at(slice, row);
    if (slice.source().width == 2) return half_to_double(load<uint16_t>(item));
    return slice.source().width == 4 ? double{load<float>(item)} : load<double>(item);
}

// --- Whole buffers ---

template <class From>
void widen_items(const Slice &slice, int64_t *to) {
    const size_t rows = slice.rows();
    if (!slice.is_contiguous()) {
        for (size_t row = 0; row < rows; row++)
            to[row] = slice.is_present(row) ? load<From>(item_at(slice, row)) : 0;
        return;
    }
    const uint8_t *from = item_at(slice, 0);
    for (size_t row = 0; row < rows; row++) to[row] = load<From>(from + row * sizeof(From));
    const uint8_t *states = slice.states();
    for (size_t row = 0; states != nullptr && row < rows; row++)
        to[row] = states[row] == row_present ? to[row] : 0;
}

bool narrow_item(const Slice &slice, size_t row, int64_t &value) {
    if (slice.source().kind == SourceKind::boolean) {
        value = bit_at(slice, row) ? 1 : 0;
        return true;
    }
    if (slice.source().kind == SourceKind::real) {
        const double real = real_at(slice, row);
        if (!(std::abs(real) < 0x1p53)) return false;
        value = static_cast<int64_t>(real);
        return static_cast<double>(value) == real;
    }
    const uint8_t *item = item_at(slice, row);
    value = load<int64_t>(item);
    for (size_t at = sizeof value; at < slice.source().width; at += sizeof value) {
        if (load<int64_t>(item + at) != value >> 63) return false;
    }
    return true;
}

// Rows that are not present become 0. Returns whether every value is an int64_t.
bool load_integers(const Slice &slice, int64_t *to) {
    const Source &source = slice.source();
    if (source.kind == SourceKind::boolean || source.kind == SourceKind::real ||
        source.width > sizeof(int64_t)) {
        for (size_t row = 0; row < slice.rows(); row++) {
            to[row] = 0;
            if (slice.is_present(row) && !narrow_item(slice, row, to[row])) return false;
        }
        return true;
    }
    switch (source.width) {
    case 1: (source.is_signed ? widen_items<int8_t> : widen_items<uint8_t>)(slice, to); return true;
    case 2: (source.is_signed ? widen_items<int16_t> : widen_items<uint16_t>)(slice, to); return true;
    case 4: (source.is_signed ? widen_items<int32_t> : widen_items<uint32_t>)(slice, to); return true;
    default:
        widen_items<int64_t>(slice, to);
        return source.is_signed ||
               std::none_of(to, to + slice.rows(), [](int64_t value) { return value < 0; });
    }
}

bool scale_integers(std::span<int64_t> values, Ratio ratio) {
    if (ratio.is_one()) return true;
    for (int64_t &value : values) {
        if (ratio.divisor == 1) {
            if (__builtin_mul_overflow(value, ratio.multiplier, &value)) return false;
        } else {
            if (value % ratio.divisor != 0) return false;
            value /= ratio.divisor;
        }
    }
    return true;
}

// The int64_t values that the type holds exactly.
IntegerRange exact_integers(const Type &type) {
    constexpr uint32_t int64_digits = 19;
    if (type.is(Family::real)) {
        const int64_t largest = int64_t{1} << (type.width == 8 ? 53 : type.width == 4 ? 24 : 8);
        return {-largest, largest};
    }
    if (type.kind == CHN_KIND_DECIMAL && type.precision < int64_digits) {
        const auto largest = static_cast<int64_t>(power_of_ten(type.precision)) - 1;
        return {-largest, largest};
    }
    if (type.width > sizeof(int64_t)) return {stores_signed(type) ? INT64_MIN : 0, INT64_MAX};
    return plain_integers(type);
}

bool type_holds_all(const Type &type, const Slice &slice, std::span<const int64_t> values) {
    if (type.is(Family::enumeration)) {
        for (size_t row = 0; row < values.size(); row++) {
            if (slice.is_present(row) && find_enum_entry(type, values[row]) == nullptr) return false;
        }
        return true;
    }
    const IntegerRange range = exact_integers(type);
    const uint64_t span = static_cast<uint64_t>(range.highest) - static_cast<uint64_t>(range.lowest);
    uint64_t farthest = 0;
    for (const int64_t value : values) {
        farthest = std::max(farthest, static_cast<uint64_t>(value) - static_cast<uint64_t>(range.lowest));
    }
    return farthest <= span;
}

template <class To>
void store_integers_as(std::span<const int64_t> values, Column &column) {
    std::transform(values.begin(), values.end(),
                   reinterpret_cast<To *>(column.values.extend(values.size() * sizeof(To))),
                   [](int64_t value) { return static_cast<To>(value); });
}

void store_integers(std::span<const int64_t> values, Column &column) {
    const bool as_float = column.stored_type().is(Family::real);
    switch (column.width) {
    case 1: return store_integers_as<uint8_t>(values, column);
    case 2: return store_integers_as<uint16_t>(values, column);
    case 4: return (as_float ? store_integers_as<float> : store_integers_as<uint32_t>)(values, column);
    case 8: return (as_float ? store_integers_as<double> : store_integers_as<int64_t>)(values, column);
    default:
        for (const int64_t value : values) {
            uint8_t *to = column.values.extend(column.width);
            std::memset(to, value < 0 ? 0xFF : 0, column.width);
            store(to, value);
        }
    }
}

bool convert_through_integers(const Importing &importing, const Slice &slice, Column &column) {
    const Source &source = slice.source();
    const Type &type = column.stored_type();
    const std::optional<Ratio> ratio = ratio_of(source, type);
    if (!ratio || source.kind == SourceKind::calendar_interval || type.kind == CHN_KIND_BFLOAT16)
        return false;
    if (source.kind == SourceKind::real && type.is(Family::real)) return false; // an integer has no -0

    Buffer scratch(importing.memory);
    const std::span values(reinterpret_cast<int64_t *>(scratch.extend(slice.rows() * sizeof(int64_t))),
                           slice.rows());
    if (!load_integers(slice, values.data()) || !scale_integers(values, *ratio)) return false;
    const bool returning = type.is(Family::date, Family::datetime, Family::time, Family::interval) &&
                           type.width == source.width && ratio->is_one() && importing.is_returning;
    if (!returning && !type_holds_all(type, slice, values)) return false;
    store_integers(values, column);
    return true;
}

// --- One value at a time ---

__int128_t ticks_at(const Slice &slice, size_t row, const Type &type) {
    if (slice.source().kind != SourceKind::calendar_interval) return slice.integer_at(1, slice.place(row));
    const uint8_t *item = item_at(slice, row);
    const size_t width = slice.source().width;
    const int32_t months = width == 8 ? 0 : load<int32_t>(item);
    __int128_t rest = 0;
    if (width == 8)
        rest = __int128_t{load<int32_t>(item)} * nanoseconds_per_day +
               int64_t{load<int32_t>(item + 4)} * 1'000'000;
    if (width == 16)
        rest = __int128_t{load<int32_t>(item + 4)} * nanoseconds_per_day + load<int64_t>(item + 8);
    if (counts_months(type) ? rest != 0 : months != 0) {
        fail(CHN_ERR_VALUE, "months have no fixed length, so this interval cannot be converted to ",
             type.name());
    }
    return counts_months(type) ? months : rest;
}

void store_time(const Slice &slice, size_t row, const Type &type, uint8_t *to) {
    const __int128_t ticks = ticks_at(slice, row, type);
    const Ratio ratio = *ratio_of(slice.source(), type);
    const __int128_t value = ticks * ratio.multiplier / ratio.divisor;
    const IntegerRange range = plain_integers(type);
    const bool in_range = value >= range.lowest && value <= range.highest;
    if (!in_range || ticks % ratio.divisor != 0) {
        const Number shown{
            WideInt::from_bytes({reinterpret_cast<const uint8_t *>(&ticks), sizeof ticks}, true)};
        fail(CHN_ERR_VALUE, "the ", slice.source().description, ' ', shown.text(),
             in_range ? " would lose precision in " : " is out of range for ", type.name());
    }
    std::memcpy(to, &value, type.width);
}

// A narrower float must keep every digit of the shortest text of the value: 0.1 fits a Float32, and pi does
// not.
void check_digits_kept(const Slice &slice, double value, const Type &type, const uint8_t *stored) {
    if (type.kind == CHN_KIND_FLOAT64) return;
    const float narrow =
        type.width == 4 ? load<float>(stored) : std::bit_cast<float>(uint32_t{load<uint16_t>(stored)} << 16);
    if (double{narrow} == value || std::isnan(value)) return;

    constexpr auto scientific = std::chars_format::scientific;
    char given[32];
    char kept[32];
    const std::string_view text(
        given, slice.source().width == 8
                   ? std::to_chars(given, std::end(given), value, scientific).ptr
                   : std::to_chars(given, std::end(given), static_cast<float>(value), scientific).ptr);
    const size_t point = text.find('.');
    const int decimals = point == text.npos ? 0 : static_cast<int>(text.find('e') - point - 1);
    if (text !=
        std::string_view(kept, std::to_chars(kept, std::end(kept), narrow, scientific, decimals).ptr)) {
        fail(CHN_ERR_VALUE, text, " would lose precision in ", type.name(),
             "; cast it first if rounding is meant");
    }
}

void store_real(const Slice &slice, size_t row, const Type &type, uint8_t *to) {
    const double value = real_at(slice, row);
    if (type.kind == CHN_KIND_DECIMAL && slice.source().width == 4 && std::isfinite(value)) {
        // Its shortest digits as a float32, so that 0.1 stays 0.1.
        char text[32];
        const char *end =
            std::to_chars(text, std::end(text), static_cast<float>(value), std::chars_format::scientific).ptr;
        return store_number(type, Number::parse({text, end}).value(), to);
    }
    chn::store_real(type, value, false, to);
    if (type.is(Family::real)) check_digits_kept(slice, value, type, to);
}

void store_one(const Slice &slice, size_t row, const Type &type, uint8_t *to) {
    const Source &source = slice.source();
    if (is_time(source)) return store_time(slice, row, type, to);
    if (source.kind == SourceKind::real) return store_real(slice, row, type, to);
    if (source.kind == SourceKind::boolean)
        return store_number(type, Number::of(uint64_t{bit_at(slice, row)}), to);
    store_number(
        type,
        {WideInt::from_bytes({item_at(slice, row), source.width}, source.is_signed), -int64_t{source.scale}},
        to);
}

// Whether every value of the source is one of the type, with the same bytes.
bool has_same_bytes(const Source &source, const Type &type) {
    if (source.width != type.width) return false;
    if (source.kind == SourceKind::real) return type.is(Family::real) && type.kind != CHN_KIND_BFLOAT16;
    if (source.kind != SourceKind::integer) return false;
    return (type.is(Family::integer) || type.kind == CHN_KIND_IPV4) &&
           source.is_signed == stores_signed(type);
}

void import_nothing(const Slice &slice, Column &column) {
    for (size_t row = 0; row < slice.rows(); row++) {
        if (slice.is_present(row)) fail_row(row, "the type Nothing holds only NULL");
    }
    column.values.extend_zeroed(slice.rows());
}

} // namespace

void take_same_bytes(const Importing &importing, const Slice &slice, Column &column) {
    if (slice.rows() == 0) return;
    const size_t size = slice.rows() * column.width;
    if (slice.is_contiguous()) {
        column.values =
            adopt_buffer({item_at(slice, 0), importing.batch}, size, column.width, importing.memory);
        return;
    }
    column.values.extend_zeroed(size);
    for (size_t row = 0; row < slice.rows(); row++) {
        if (slice.is_present(row))
            std::memcpy(column.values.data() + row * column.width, item_at(slice, row), column.width);
    }
}

void import_fixed(const Importing &importing, const Slice &slice, Column &column) {
    const Type &type = column.stored_type();
    column.rows = slice.rows();
    if (type.kind == CHN_KIND_NOTHING) return import_nothing(slice, column);
    if (slice.source().holds_bytes()) return import_fixed_from_bytes(importing, slice, column);
    if (!is_convertible(slice.source(), type)) fail_conversion(slice.source(), type);
    if (has_same_bytes(slice.source(), type)) return take_same_bytes(importing, slice, column);
    if (slice.rows() == 0 || convert_through_integers(importing, slice, column)) return;

    column.values.extend_zeroed(slice.rows() * column.width);
    for_each_row(slice.rows(), [&](size_t row) {
        if (slice.is_present(row)) store_one(slice, row, type, column.values.data() + row * column.width);
    });
}

} // namespace chn::arrow
