// Fixed-width values: shared where the bytes agree, and otherwise widened to 64 bits, a run at a time, for
// values/convert_many.hpp.

#include "arrow/cells.hpp"
#include "builder/buffers.hpp"
#include "values/convert.hpp"
#include "values/convert_many.hpp"

#include <cmath>
#include <numeric>

namespace chn::arrow {
namespace {

// Rows whose widened values stay in the first-level cache.
struct Run {
    static constexpr size_t longest = 1024;

    const Slice &slice;
    size_t first;
    size_t count;
};

template <class From, class To>
void widen_items(const Run &run, To *to) {
    const Slice &slice = run.slice;
    if (slice.is_contiguous()) {
        const uint8_t *from = slice.item_at(run.first);
        for (size_t i = 0; i < run.count; i++) to[i] = static_cast<To>(load<From>(from + i * sizeof(From)));
        return;
    }
    for (size_t i = 0; i < run.count; i++) {
        const size_t row = run.first + i;
        to[i] = slice.is_present(row) ? static_cast<To>(load<From>(slice.item_at(row))) : 0;
    }
}

bool narrow_item(const Slice &slice, size_t row, int64_t &value) {
    const Source &source = slice.source();
    if (source.kind == SourceKind::boolean) {
        value = slice.bit_at(row) ? 1 : 0;
        return true;
    }
    const uint8_t *item = slice.item_at(row);
    value = load<int64_t>(item);
    for (size_t at = sizeof value; at < source.width; at += sizeof value) {
        if (load<int64_t>(item + at) != value >> 63) return false;
    }
    return true;
}

// Gives the rows that are not present a value that fits wherever the others do. Returns false if all are so.
template <class Item>
bool fill_absent_rows(const Run &run, Item *values) {
    if (run.slice.states() == nullptr) return true;
    const uint8_t *states = run.slice.states() + run.first;
    const uint8_t *present = std::find(states, states + run.count, row_present);
    if (present == states + run.count) return false;
    const Item filler = values[present - states];
    for (size_t i = 0; i < run.count; i++) values[i] = states[i] == row_present ? values[i] : filler;
    return true;
}

// Returns false if a value is too wide.
bool load_integers(const Run &run, int64_t *to) {
    const Source &source = run.slice.source();
    switch (source.kind == SourceKind::boolean ? 0 : source.width) {
    case 1: source.is_signed ? widen_items<int8_t>(run, to) : widen_items<uint8_t>(run, to); return true;
    case 2: source.is_signed ? widen_items<int16_t>(run, to) : widen_items<uint16_t>(run, to); return true;
    case 4: source.is_signed ? widen_items<int32_t>(run, to) : widen_items<uint32_t>(run, to); return true;
    case 8: widen_items<int64_t>(run, to); return true;
    default:
        for (size_t i = 0; i < run.count; i++) {
            to[i] = 0;
            if (run.slice.is_present(run.first + i) && !narrow_item(run.slice, run.first + i, to[i]))
                return false;
        }
        return true;
    }
}

bool convert_reals(const Run &run, const Type &type, int64_t *scratch, uint8_t *to) {
    const size_t width = run.slice.source().width;
    double values[Run::longest];
    if (width == 2) {
        for (size_t i = 0; i < run.count; i++)
            values[i] = run.slice.is_present(run.first + i) ? real_at(run.slice, run.first + i) : 0;
    } else {
        width == 4 ? widen_items<float>(run, values) : widen_items<double>(run, values);
    }
    return !fill_absent_rows(run, values) ||
           store_many_reals(type, {values, run.count}, width != 8, scratch, to);
}

bool convert_run(const Run &run, const Type &type, const BuildRules &rules, uint8_t *to) {
    const Source &source = run.slice.source();
    int64_t integers[Run::longest];
    if (source.kind == SourceKind::real) return convert_reals(run, type, integers, to);
    if (!load_integers(run, integers)) return false;
    if (!fill_absent_rows(run, integers)) return true;
    const std::span values(integers, run.count);
    if (!source.is_signed && source.width >= sizeof(int64_t) &&
        std::accumulate(values.begin(), values.end(), int64_t{0}, std::bit_or()) < 0)
        return false;

    switch (source.kind) {
    case SourceKind::integer: return store_many_integers(type, values, to);
    case SourceKind::duration: return store_many_durations(type, values, source.unit, to);
    case SourceKind::instant:
        if (!source.time_zone.empty())
            return store_many_instants(type, values, source.unit, clock_of(source, rules), to);
        // A date64 may have a time of day, which is no part of it.
        if (source.is_date && source.unit < CHN_UNIT_DAY && !type.is(Family::date)) return false;
        return store_many_wall_times(type, values, source.unit, rules.time_zone(), to);
    default: return store_many_decimals(type, values, source.scale, to);
    }
}

template <class Item>
void fill_absent_items(const Run &run, uint8_t *to, Item for_null) {
    const uint8_t *states = run.slice.states() + run.first;
    if (run.slice.hides_nulls()) for_null = 0;
    for (size_t i = 0; i < run.count; i++) {
        uint8_t *item = to + i * sizeof(Item);
        const Item filler = states[i] == row_null ? for_null : 0;
        store<Item>(item, states[i] == row_present ? load<Item>(item) : filler);
    }
}

// Hidden rows become zero bytes. Null ones, which only a data frame's floats have here, become NaN again.
void settle_absent_rows(const Run &run, const Type &type, uint8_t *to) {
    if (run.slice.states() == nullptr) return;
    switch (type.width) {
    case 1: return fill_absent_items<uint8_t>(run, to, 0);
    case 2: return fill_absent_items<uint16_t>(run, to, 0);
    case 4: return fill_absent_items(run, to, std::bit_cast<uint32_t>(NAN));
    case 8: return fill_absent_items(run, to, std::bit_cast<uint64_t>(double{NAN}));
    default:
        for (size_t i = 0; i < run.count; i++) {
            if (!run.slice.is_present(run.first + i)) std::memset(to + i * type.width, 0, type.width);
        }
    }
}

bool convert_runs(const Importing &importing, const Slice &slice, Column &column) {
    const Type &type = column.stored_type();
    uint8_t *to = column.values.extend(slice.rows() * column.width);
    for (size_t first = 0; first < slice.rows(); first += Run::longest) {
        const Run run{slice, first, std::min(Run::longest, slice.rows() - first)};
        if (!convert_run(run, type, importing.rules, to + first * column.width)) return false;
        settle_absent_rows(run, type, to + first * column.width);
    }
    const bool awaits_zone = slice.source().kind == SourceKind::instant && slice.source().time_zone.empty() &&
                             type.is(Family::datetime) && type.time_zone.empty() && !importing.rules.context;
    for (size_t row = 0; awaits_zone && row < slice.rows(); row++) {
        if (slice.is_present(row)) column.wall_clock_rows.push_back(row);
    }
    return true;
}

// Whether bytes as many as the type's width are its value.
bool takes_bytes(const Source &source, const Type &type) {
    if (source.exported && !source.exported->is(Family::string, Family::uuid)) return false;
    if (type.is(Family::string)) return !source.is_encoded && (!source.is_uuid || type.width == source.width);
    if (source.is_text || source.is_encoded) return false;
    return type.is(Family::uuid) ||
           (!source.is_uuid && type.width > sizeof(int64_t) && type.is(Family::integer, Family::address));
}

// Whether every value of the source is one of the type, with the same bytes.
bool has_same_bytes(const Source &source, const Type &type) {
    if (source.width != type.width) return false;
    // The server can hold what it cannot show, and that may go back. It does not check an Enum's values.
    if (source.exported && interchangeable(*source.exported, type) &&
        (source.is_stored_form() || source.kind == SourceKind::instant ||
         source.kind == SourceKind::duration))
        return !type.is(Family::enumeration) &&
               (source.is_stored_form() || unit_length(source.unit) == tick_length(type));
    if (source.is_stored_form())
        return source.exported->kind == CHN_KIND_IPV4 && type.kind == CHN_KIND_UINT32;
    switch (source.kind) {
    case SourceKind::real: return type.is(Family::real) && type.kind != CHN_KIND_BFLOAT16;
    case SourceKind::integer:
        return (type.is(Family::integer) || type.kind == CHN_KIND_IPV4) &&
               source.is_signed == stores_signed(type);
    case SourceKind::fixed_bytes: return !type.is(Family::uuid) && takes_bytes(source, type);
    default: return false;
    }
}

bool import_whole_bytes(const Slice &slice, Column &column) {
    const Type &type = column.stored_type();
    const size_t shortest = type.is(Family::string) ? 0 : type.width;
    column.values.extend_zeroed(slice.rows() * column.width);
    for (size_t row = 0; row < slice.rows(); row++) {
        if (!slice.is_present(row)) continue;
        const Bytes bytes = as_bytes(slice.bytes_at(row));
        if (bytes.size() < shortest || bytes.size() > type.width) return false;
        uint8_t *to = column.values.data() + row * column.width;
        type.is(Family::uuid) ? swap_uuid_order(bytes.data(), to)
                              : copy_bytes(to, bytes.data(), bytes.size());
    }
    return true;
}

} // namespace

void take_same_bytes(const Importing &importing, const Slice &slice, Column &column) {
    column.rows = slice.rows();
    if (slice.rows() == 0) return;
    const size_t size = slice.rows() * column.width;
    if (slice.is_contiguous()) {
        column.values =
            adopt_buffer({slice.item_at(0), importing.batch}, size, column.width, importing.memory);
        return;
    }
    column.values.extend_zeroed(size);
    for (size_t row = 0; row < slice.rows(); row++) {
        if (slice.is_present(row))
            std::memcpy(column.values.data() + row * column.width, slice.item_at(row), column.width);
    }
}

bool import_fixed(const Importing &importing, const Slice &slice, Column &column) {
    const Source &source = slice.source();
    const Type &type = column.stored_type();
    column.rows = slice.rows();
    if (has_same_bytes(source, type) && !slice.first_null()) {
        take_same_bytes(importing, slice, column);
        return true;
    }
    if (type.kind == CHN_KIND_BFLOAT16) return false;
    if (source.is_stored_form() && !interchangeable(*source.exported, type)) return false;
    if (source.holds_bytes()) return takes_bytes(source, type) && import_whole_bytes(slice, column);
    switch (source.kind) {
    case SourceKind::boolean:
    case SourceKind::integer:
    case SourceKind::real:
    case SourceKind::decimal:
    case SourceKind::instant:
    case SourceKind::duration: return convert_runs(importing, slice, column);
    default: return false;
    }
}

} // namespace chn::arrow
