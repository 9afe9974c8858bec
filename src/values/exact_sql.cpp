#include "values/exact_sql.hpp"

#include "base/error.hpp"
#include "types/catalog.hpp"
#include "types/literals.hpp"
#include "types/scanner.hpp"
#include "values/formatter.hpp"

namespace chn {
namespace {

std::string server_text(const Column &column, size_t row, TextStyle style) {
    return std::string(Formatter({style, Audience::server}).cell(column, row));
}

std::string cast(std::string_view expression, std::string_view type) {
    return concat("CAST(", expression, ", ", sql_string(type), ')');
}

// The elements of an Array or a Tuple, or the keys and values of a Map.
std::string elements_sql(const Column &column, size_t row) {
    std::string sql;
    const auto add = [&](const Column &part, size_t at) {
        sql += concat(sql.empty() ? "" : ", ", exact_sql(part, at));
    };
    if (column.layout == CHN_LAYOUT_TUPLE) {
        for (const Column &element : column.children) add(element, row);
        return concat("tuple(", sql, ')');
    }
    for (size_t at = column.start(row); at < column.end(row); at++) add(column.children[0], at);
    return concat('[', sql, ']');
}

std::string variant_sql(const Column &column, size_t row) {
    if (column.discriminator_at(row) == null_discriminator) return "NULL";
    const Column &chosen = column.children[column.discriminator_at(row)];
    const std::string &type = chosen.type->name();
    const std::string value = cast(exact_sql(chosen, column.position_at(row)), type);
    // The server would parse a string, and take it for another of the Variant's types.
    return chosen.type->unwrapped().is(Family::string) ? cast(value, concat("Variant(", type, ')')) : value;
}

// A cast takes only some Unix times as text, and one to a type with no zone keeps the zone that it is given.
std::string instant_sql(const Type &type, const uint8_t *value) {
    const int64_t ticks = load_ticks(type, value);
    if (type.kind == CHN_KIND_DATETIME) return concat(ticks);
    const uint32_t digits = type.scale <= 3 ? 3 : type.scale <= 6 ? 6 : 9;
    // At scales 7 and 8, the last years do not fit in nanoseconds.
    if (digits == 9 && type.scale != 9)
        return concat("toDecimal128(", ticks, ", ", type.scale, ") / 1", std::string(type.scale, '0'));
    const std::string zeros(digits - type.scale, '0');
    return concat("fromUnixTimestamp64",
                  digits == 3   ? "Milli"
                  : digits == 6 ? "Micro"
                                : "Nano",
                  "(toInt64(", ticks, ticks == 0 ? "" : zeros, "))");
}

} // namespace

std::string sql_string(std::string_view text) {
    std::string sql;
    for (const char letter : sql_quoted(text, '\''))
        sql += letter == '$' ? "\\x24" : std::string_view(&letter, 1);
    return sql;
}

bool has_exact_text(const Type &type) {
    return !contains_family(type, Family::variant) && !contains_family(type, Family::interval) &&
           !contains_family(type, Family::state);
}

std::string exact_sql(const Column &column, size_t row) {
    const Type &type = column.type->unwrapped();
    if (column.layout == CHN_LAYOUT_VARIANT) return cast(variant_sql(column, row), type.name());
    const Cell cell = resolve(column, row);
    if (cell.column == nullptr || type.is(Family::nothing)) return "NULL";
    const bool has_elements =
        cell.column->layout == CHN_LAYOUT_ARRAY || cell.column->layout == CHN_LAYOUT_TUPLE;
    // A cast to a Map takes no text.
    if (has_elements && (!has_exact_text(type) || contains_family(type, Family::map)))
        return cast(elements_sql(*cell.column, cell.row), type.name());
    if (type.is(Family::datetime))
        return cast(instant_sql(type, cell.column->value_at(cell.row).data()), type.name());

    const std::string text = server_text(*cell.column, cell.row, TextStyle::raw);
    if (type.kind == CHN_KIND_STRING) return sql_string(text);
    if (type.is(Family::interval)) return concat("to", type.name(), '(', text, ')');
    return cast(type.kind == CHN_KIND_QBIT ? text : sql_string(text), type.name());
}

std::string parameter_text(const Column &column, size_t row) {
    return server_text(column, row, TextStyle::escaped);
}

Value value_of_field(std::string_view field, const Type *type) {
    if (field == "\\N") return {};
    const bool is_literal = type != nullptr && type->unwrapped().is(Family::list, Family::tuple, Family::map);
    return Value::of_text(is_literal ? std::string(field) : TypeScanner(field).escaped_text());
}

} // namespace chn
