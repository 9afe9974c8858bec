#include "values/cell.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "values/calendar.hpp"
#include "values/convert.hpp"
#include "values/formatter.hpp"
#include "values/zone.hpp"

#include <charconv>

namespace chn {
namespace {

using Kind = Value::Kind;

Moment moment_at(const Column &column, size_t row) {
    const Type &type = column.stored_type();
    const uint8_t *bytes = column.value_at(row).data();
    if (type.is(Family::date)) return {load_ticks(type, bytes) * seconds_per_day, 0, CHN_NO_ZONE, true};
    Moment moment = load_instant(type, bytes);
    moment.utc_offset = std::ranges::binary_search(column.wall_clock_rows, row)
                            ? CHN_NO_ZONE
                            : Zone::named(column.time_zone()).offset_at(moment.seconds);
    return moment;
}

Duration duration_at(const Type &type, const uint8_t *bytes) {
    const auto unit =
        type.is(Family::interval) ? static_cast<chn_unit>(type.interval_unit) : chn_unit{CHN_UNIT_SECOND};
    return {__int128_t{load_ticks(type, bytes)} * tick_length(type), unit};
}

// Any fixed-width value but a date or a time, which need their column.
Value fixed_value(const Type &type, const uint8_t *bytes) {
    switch (type.family) {
    case Family::boolean: return Value::of_bool(*bytes != 0);
    case Family::integer:
    case Family::decimal:
        return {type.is(Family::integer) ? Kind::integer : Kind::decimal,
                Number{WideInt::from_bytes({bytes, type.width}, stores_signed(type)), -int64_t{type.scale}}};
    case Family::real:
        return {type.width == sizeof(double) ? Kind::real : Kind::single, load_real(type, bytes)};
    case Family::time:
    case Family::interval: return {Kind::duration, duration_at(type, bytes)};
    case Family::uuid: {
        uint8_t written[16];
        swap_uuid_order(bytes, written);
        return Value::of_text(as_text(written), Kind::uuid);
    }
    case Family::address: {
        char text[max_literal_size];
        return Value::of_text({text, put_scalar(text, type, bytes)});
    }
    case Family::enumeration: return Value::of_text(enum_label(type, bytes));
    case Family::string: return Value::of_text(as_text({bytes, type.width}), Kind::bytes);
    case Family::list: {
        Value vector = Value::of_items(Kind::list);
        const Type &element = *type.children[0];
        for (size_t i = 0; i < type.dimension; i++)
            vector.items().push_back(fixed_value(element, bytes + i * element.width));
        return vector;
    }
    default: return {};
    }
}

// Adds each of a Map's keys and values in turn.
void add_entries(Value::Items &items, const Column &map, size_t row) {
    for (size_t entry = map.start(row); entry < map.end(row); entry++) {
        for (const Column &side : map.children[0].children) items.push_back(cell_value(side, entry));
    }
}

Value array_value(const Column &column, size_t row) {
    const bool is_map = column.stored_type().is(Family::map);
    Value array = Value::of_items(is_map ? Kind::map : Kind::list);
    if (is_map) {
        add_entries(array.items(), column, row);
        return array;
    }
    for (size_t i = column.start(row); i < column.end(row); i++)
        array.items().push_back(cell_value(column.children[0], i));
    return array;
}

Value tuple_value(const Column &column, size_t row) {
    const std::vector<std::string> &names = column.stored_type().child_names;
    Value tuple = Value::of_items(names.empty() ? Kind::tuple : Kind::record);
    for (size_t i = 0; i < column.children.size(); i++) {
        if (!names.empty()) tuple.items().push_back(Value::of_text(names[i]));
        tuple.items().push_back(cell_value(column.children[i], row));
    }
    return tuple;
}

Value object_value(const Column &column, size_t row) {
    Value object = Value::of_items(Kind::object);
    for (size_t i = 0; i < column.path_count(); i++) {
        Value member = cell_value(column.children[i], row);
        if (member.is(Kind::null)) continue;
        object.items().push_back(Value::of_text(column.path_name(i)));
        object.items().push_back(std::move(member));
    }
    add_entries(object.items(), column.shared_paths(), row);
    return object;
}

Value bare_value(const Column &column, size_t row) {
    const Type &type = column.stored_type();
    switch (column.layout) {
    case CHN_LAYOUT_FIXED:
        if (type.is(Family::date, Family::datetime)) return {Kind::moment, moment_at(column, row)};
        return fixed_value(type, column.value_at(row).data());
    case CHN_LAYOUT_STRING:
        return Value::of_text(column.string_at(row), type.is(Family::state) ? Kind::bytes : Kind::text);
    case CHN_LAYOUT_NULLABLE: return column.null_at(row) ? Value() : cell_value(column.children[0], row);
    case CHN_LAYOUT_DICTIONARY: return cell_value(column.children[0], column.index_at(row));
    case CHN_LAYOUT_ARRAY: return array_value(column, row);
    case CHN_LAYOUT_TUPLE: return tuple_value(column, row);
    case CHN_LAYOUT_OBJECT: return object_value(column, row);
    default: break;
    }
    if (column.discriminator_at(row) == null_discriminator) return {};
    const Column &variant = column.children[column.discriminator_at(row)];
    Value value = cell_value(variant, column.position_at(row));
    value.type = variant.type; // with any LowCardinality, which is part of the variant's name
    return value;
}

// Empty for a NULL.
Cell checked_cell(const Column &column, size_t row) {
    if (row >= column.rows) fail(CHN_ERR_MISUSE, "there is no row ", row, " in a column of ", column.rows);
    const Cell cell = resolve(column, row);
    return cell.column != nullptr && cell.column->stored_type().is(Family::nothing) ? Cell() : cell;
}

bool stores_small_integers(const Type &type) {
    return type.layout == CHN_LAYOUT_FIXED && type.width <= sizeof(int64_t) &&
           type.is(Family::boolean, Family::integer, Family::enumeration, Family::address, Family::date,
                   Family::datetime, Family::time, Family::interval);
}

template <class Result>
std::optional<Result> cell_as(chn_kind kind, const Column &column, size_t row) {
    const Cell cell = checked_cell(column, row);
    if (cell.column == nullptr) return std::nullopt;
    const Type &type = cell.column->stored_type();
    uint8_t bytes[sizeof(Result)];
    if (!stores_small_integers(type)) {
        store_value(*simple_type(kind), cell_value(*cell.column, cell.row), {}, bytes);
        return load<Result>(bytes);
    }
    const int64_t bits = load_ticks(type, cell.column->value_at(cell.row).data());
    if (bits >= 0) return static_cast<Result>(bits);
    store_number(*simple_type(kind),
                 stores_signed(type) ? Number::of(bits) : Number::of(static_cast<uint64_t>(bits)), bytes);
    return load<Result>(bytes);
}

int64_t whole_units(__int128_t amount, int64_t length) {
    const __int128_t count = amount / length - (amount % length < 0 ? 1 : 0);
    if (count < INT64_MIN || count > INT64_MAX)
        fail(CHN_ERR_VALUE, "the time does not fit 64 bits in this unit: ask for a longer one");
    return static_cast<int64_t>(count);
}

// `amount` is in nanoseconds.
CellTime time_in_unit(__int128_t amount, chn_unit unit, int32_t utc_offset) {
    const int64_t length = unit_length(unit);
    const int64_t count = whole_units(amount, length);
    return {count, static_cast<int32_t>((amount - __int128_t{count} * length) % nanoseconds_per_second),
            utc_offset};
}

} // namespace

Value cell_value(const Column &column, size_t row) {
    Value value = bare_value(column, row);
    if (!value.type && !value.is(Kind::null)) value.type = column.type;
    value.fits_type = true;
    return value;
}

Value checked_cell_value(const Column &column, size_t row) {
    return checked_cell(column, row).column != nullptr ? cell_value(column, row) : Value();
}

std::optional<int64_t> cell_int(const Column &column, size_t row) {
    return cell_as<int64_t>(CHN_KIND_INT64, column, row);
}

std::optional<uint64_t> cell_uint(const Column &column, size_t row) {
    return cell_as<uint64_t>(CHN_KIND_UINT64, column, row);
}

std::optional<double> cell_double(const Column &column, size_t row) {
    const Cell cell = checked_cell(column, row);
    if (cell.column == nullptr) return std::nullopt;
    const Type &type = cell.column->stored_type();
    if (type.is(Family::real)) return load_real(type, cell.column->value_at(cell.row).data());
    const Value value = cell_value(*cell.column, cell.row);
    double nearest = 0;
    if (value.is(Kind::integer, Kind::decimal)) {
        const std::string digits = value.number().text();
        std::from_chars(digits.data(), digits.data() + digits.size(), nearest);
    } else {
        store_value(*simple_type(CHN_KIND_FLOAT64), value, {}, reinterpret_cast<uint8_t *>(&nearest));
    }
    return nearest;
}

std::optional<std::array<uint8_t, 16>> cell_uuid(const Column &column, size_t row) {
    const Cell cell = checked_cell(column, row);
    if (cell.column == nullptr) return std::nullopt;
    std::array<uint8_t, 16> bytes{};
    if (cell.column->stored_type().is(Family::uuid)) {
        bytes = load<decltype(bytes)>(cell.column->value_at(cell.row).data());
    } else {
        store_value(*simple_type(CHN_KIND_UUID), cell_value(*cell.column, cell.row), {}, bytes.data());
    }
    swap_uuid_order(bytes.data(), bytes.data());
    return bytes;
}

std::optional<CellTime> cell_time(const Column &column, size_t row, chn_unit unit) {
    const Cell cell = checked_cell(column, row);
    if (cell.column == nullptr) return std::nullopt;
    const Type &type = cell.column->stored_type();
    if (type.is(Family::date, Family::datetime) && !counts_months(unit)) {
        const Moment moment = moment_at(*cell.column, cell.row);
        return time_in_unit(__int128_t{moment.seconds} * nanoseconds_per_second + moment.nanoseconds, unit,
                            moment.utc_offset);
    }
    if (type.is(Family::time, Family::interval)) {
        const Duration duration = duration_at(type, cell.column->value_at(cell.row).data());
        if (!counts_months(unit) && !counts_months(duration.unit))
            return time_in_unit(duration.amount, unit, 0);
        if (counts_months(unit) && counts_months(duration.unit))
            return CellTime{whole_units(duration.amount, unit_length(unit))};
    }
    fail(CHN_ERR_VALUE, "a value of ", in_quotes(type.name()), " is not a count of ",
         counts_months(unit) ? "months" : "seconds");
}

std::string_view cell_text(const Column &column, size_t row) {
    const Cell cell = checked_cell(column, row);
    if (cell.column == nullptr) return {};
    const bool is_string = cell.column->stored_type().kind == CHN_KIND_STRING;
    // Rows of a LowCardinality share their key's string.
    const Cell owner = is_string ? cell : Cell{&column, row};
    CellTexts &kept = owner.column->cell_texts.get();
    const std::lock_guard lock(kept.mutex);
    kept.by_row.resize(owner.column->rows);
    std::string_view &lent = kept.by_row[owner.row];
    if (lent.data() != nullptr) return lent;
    const auto keep = [&](std::string_view text) {
        auto *copy = static_cast<char *>(kept.memory.allocate(text.size() + 1, 1));
        copy[text.copy(copy, text.size())] = '\0';
        return lent = {copy, text.size()};
    };
    return is_string ? keep(cell.column->string_at(cell.row)) : keep(Formatter({}).cell(column, row));
}

} // namespace chn
