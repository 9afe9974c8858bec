#include "session/literal_writer.hpp"

#include "base/error.hpp"
#include "builder/convert_column.hpp"
#include "types/literals.hpp"
#include "types/make.hpp"
#include "values/calendar.hpp"
#include "values/cell.hpp"
#include "values/exact_sql.hpp"
#include "values/natural_type.hpp"
#include "values/scalars.hpp"

#include <algorithm>

namespace chn {
namespace {

using Kind = Value::Kind;

// Half of the server's default max_query_size.
constexpr size_t most_literal_bytes = size_t{128} << 10;
constexpr size_t placeholder_size = 64;

bool is_compared(MarkerUse use) {
    return use == MarkerUse::equality || use == MarkerUse::ordering || use == MarkerUse::set;
}

// Where the server reads text as the type that it needs.
bool takes_text(MarkerUse use) {
    return use != MarkerUse::expression && use != MarkerUse::addend;
}

// Whether a Date and a DateTime hold it, in any zone. The server would wrap or clamp the text of any other.
bool fits_short_types(const Moment &moment) {
    constexpr int64_t margin = 2 * seconds_per_day;
    return moment.seconds >= (moment.is_date ? 0 : margin) && moment.seconds <= UINT32_MAX - margin;
}

bool is_wall_clock_time(const Value &value) {
    return value.is(Kind::moment) && !value.type && value.moment().utc_offset == CHN_NO_ZONE &&
           fits_short_types(value.moment());
}

// The type of an operand with room for a fraction and with its zone, or String if it is no date or time.
std::string precise_type_of(std::string_view operand) {
    const std::string type = concat("toTypeName(", operand, ')');
    return concat("if(position(", type, ", 'Date') = 0, 'String', concat('DateTime64(9', replaceOne(extract(",
                  type, R"(, '\'.*\''), '\'', ', \''), ')')))");
}

std::string real_sql(const Value &value) {
    const std::string digits = scalar_text(value);
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

} // namespace

std::string LiteralWriter::typed_sql(const TypePtr &type, const Value &value) const {
    return exact_sql(make_cell(type, value, rules_), 0);
}

std::string LiteralWriter::sql(const Value &value, MarkerUse use, std::string_view operand) {
    // One cast for them all, in place of one for each.
    if (use == MarkerUse::set && !operand.empty() && !dialect_.is_old &&
        value.is(Kind::sequence, Kind::list, Kind::tuple) && !value.items().empty() &&
        std::ranges::all_of(value.items(), is_wall_clock_time)) {
        Value texts = Value::of_items(Kind::list);
        for (const Value &time : value.items())
            texts.items().push_back(Value::of_text(moment_text(time.moment())));
        return concat("CAST(", sql(texts, MarkerUse::expression, {}), ", concat('Array(', toTypeName(",
                      operand, "), ')'))");
    }
    std::string literal = inline_sql(value, use, operand);
    const bool can_be_parameter = !dialect_.is_old && !dialect_.inlines_values && use != MarkerUse::literal &&
                                  use != MarkerUse::setting;
    if (can_be_parameter && literal.size() > placeholder_size &&
        written_ + literal.size() > most_literal_bytes) {
        const Value whole =
            use == MarkerUse::set && value.is(Kind::tuple) ? Value{Kind::list, value.payload} : value;
        const TypePtr type = parameter_type_of(whole);
        if (has_exact_text(*type)) {
            parameters_.push_back({concat("chn_value_", parameters_.size()),
                                   parameter_text(make_cell(type, whole, rules_), 0)});
            literal = concat('{', parameters_.back().name, ':', type->name(), '}');
        }
    }
    written_ += literal.size();
    return literal;
}

std::string LiteralWriter::inline_sql(const Value &value, MarkerUse use, std::string_view operand) {
    if (value.type && value.is(Kind::null) && value.type->kind == CHN_KIND_NULLABLE)
        return concat("CAST(NULL AS ", value.type->name(), ')');
    // A time with no zone takes that of the column that it is compared with.
    if (value.is(Kind::moment) && !value.moment().is_date && !value.moment().has_zone() && !operand.empty())
        return moment_sql(value.moment(), use, operand);
    if (value.type && !value.is(Kind::null)) {
        const Column cell = make_cell(value.type, value, rules_);
        const bool is_text =
            takes_text(use) && value.type->unwrapped().is(Family::address, Family::uuid, Family::enumeration);
        return is_text ? sql_string(scalar_text(cell_value(cell, 0))) : exact_sql(cell, 0);
    }
    switch (value.kind) {
    case Kind::null: return "NULL";
    case Kind::column_default:
        if (use != MarkerUse::setting)
            fail(CHN_ERR_VALUE, "only a setting or a whole cell of VALUES can be DEFAULT");
        return "DEFAULT";
    case Kind::boolean: return dialect_.is_old ? value.number().text() : scalar_text(value);
    case Kind::integer:
    case Kind::decimal: {
        const TypePtr type = parameter_type_of(value);
        // The server reads a long or a fractional literal as a Float64.
        if (type->is(Family::integer) && type->width <= sizeof(int64_t)) return value.number().text();
        return use == MarkerUse::setting ? value.number().text() : typed_sql(type, value);
    }
    case Kind::real:
    case Kind::single: return real_sql(value);
    case Kind::uuid:
        return takes_text(use) ? sql_string(scalar_text(value))
                               : concat("toUUID(", sql_string(scalar_text(value)), ')');
    case Kind::moment: return moment_sql(value.moment(), use, operand);
    case Kind::duration: return duration_sql(value, use);
    default: return value.has_items() ? items_sql(value, use, operand) : sql_string(value.text());
    }
}

std::string LiteralWriter::moment_sql(const Moment &moment, MarkerUse use, std::string_view operand) const {
    const bool is_short = fits_short_types(moment);
    if (!moment.has_zone() && moment.utc_offset != CHN_NO_ZONE_LATER) {
        const Moment shown{moment.seconds, dialect_.is_old ? 0 : moment.nanoseconds, CHN_NO_ZONE,
                           moment.is_date};
        const std::string text = sql_string(moment_text(shown));
        // Left to itself, the server refuses a time for a Date, and drops a fraction that decides an order.
        if (is_short && !operand.empty() && !dialect_.is_old && !moment.is_date) {
            return concat("CAST(", text, ", ",
                          use == MarkerUse::ordering ? precise_type_of(operand)
                                                     : concat("toTypeName(", operand, ')'),
                          ')');
        }
        if (takes_text(use) && (is_short || !is_compared(use))) return text;
        if (moment.is_date) return concat(is_short ? "toDate(" : "toDate32(", text, ')');
    }
    const bool is_whole = dialect_.is_old || (is_short && moment.nanoseconds == 0);
    const TypePtr type = make_time(is_whole ? CHN_KIND_DATETIME : CHN_KIND_DATETIME64,
                                   is_whole                         ? 0
                                   : moment.nanoseconds % 1000 == 0 ? 6
                                                                    : 9,
                                   moment.has_zone() ? "UTC" : "");
    const std::string instant = typed_sql(type, {Kind::moment, moment});
    // It was floored if it was stored.
    const bool needs_flooring = use == MarkerUse::equality && !operand.empty() && is_short && !is_whole;
    return needs_flooring ? concat("CAST(", instant, ", toTypeName(", operand, "))") : instant;
}

std::string LiteralWriter::duration_sql(const Value &value, MarkerUse use) const {
    const Duration &length = value.duration();
    if (use != MarkerUse::addend || length.unit > CHN_UNIT_SECOND)
        return typed_sql(parameter_type_of(value), value);
    chn_unit unit = CHN_UNIT_SECOND;
    while (length.amount % unit_length(unit) != 0) unit--;
    return typed_sql(make_interval(static_cast<uint64_t>(unit)), value);
}

std::string LiteralWriter::items_sql(const Value &value, MarkerUse use, std::string_view operand) {
    if (value.is(Kind::object)) return typed_sql(parameter_type_of(value), value);
    const bool is_set = use == MarkerUse::set && !value.is(Kind::map);
    const bool is_setting = use == MarkerUse::setting;
    const MarkerUse inner = is_compared(use) ? MarkerUse::equality : is_setting ? use : MarkerUse::expression;
    const size_t step = value.is(Kind::record) ? 2 : 1;
    std::string items;
    for (size_t i = step - 1; i < value.items().size(); i += step) {
        if (i >= step) items += is_setting && value.is(Kind::map) && i % 2 != 0 ? ": " : ", ";
        items += inline_sql(value.items()[i], inner, is_set ? operand : std::string_view());
    }
    if (value.is(Kind::map)) return is_setting ? concat('{', items, '}') : concat("map(", items, ')');
    if (!is_set && value.is(Kind::list, Kind::sequence)) return concat('[', items, ']');
    const size_t count = value.items().size() / step;
    return concat(count > 1 || (is_set && count == 1) ? "(" : "tuple(", items, ')');
}

} // namespace chn
