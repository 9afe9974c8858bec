#include "session/binder.hpp"

#include "builder/builder.hpp"
#include "builder/convert_column.hpp"
#include "types/literals.hpp"
#include "types/name.hpp"
#include "types/parse.hpp"
#include "values/cell.hpp"
#include "values/exact_sql.hpp"
#include "values/natural_type.hpp"
#include "values/scalars.hpp"

#include <algorithm>
#include <set>

namespace chn {
namespace {

using Kind = Value::Kind;
using Form = Argument::Form;

template <class Action>
auto naming_parameter(std::string_view name, const Action &action) try {
    return action();
} catch (Error &error) {
    error.message =
        concat("parameter ", is_digit(name[0]) ? std::string(name) : in_quotes(name), ": ", error.message);
    throw;
}

// Null for Identifier, and for a type that only the server knows.
TypePtr placeholder_type(const Marker &marker) try {
    return marker.type.empty() ? nullptr : parse_type(marker.type, Limits{});
} catch (const Error &) {
    return nullptr;
}

Value plain_value(const Argument &argument, const TypePtr &type) {
    const Value &value = **argument.value;
    return argument.form == Form::escaped_text ? value_of_field(value.text(), type.get()) : value;
}

// What the server would put in a placeholder's place.
std::string placeholder_literal(const Column &cell, MarkerUse use) {
    if (use == MarkerUse::setting && resolve(cell, 0).column != nullptr)
        return sql_string(value_of_field(parameter_text(cell, 0), cell.type.get()).text());
    const std::string value = exact_sql(cell, 0);
    return cell.type->is(Family::wrapper) ? concat("CAST(", value, ", ", sql_string(cell.type->name()), ')')
                                          : value;
}

// The type of the column, or of the part of it, that a marker of VALUES stands in. Null if the brackets are
// not the type's.
TypePtr cell_type(const Marker &marker, const Block &header) {
    using Bracket = CellStep::Bracket;
    if (marker.cell.empty() || marker.cell[0].index >= header.columns.size()) return nullptr;
    TypePtr type = header.columns[marker.cell[0].index].type;
    for (const CellStep &step : std::span(marker.cell).subspan(1)) {
        const Type &outer = type->unwrapped();
        if (step.bracket == Bracket::array && outer.is(Family::list, Family::map)) {
            type = outer.children[0];
        } else if (step.bracket == Bracket::map && outer.is(Family::map)) {
            type = outer.children[0]->children[step.index % 2];
        } else if (step.bracket == Bracket::tuple && outer.is(Family::tuple) &&
                   step.index < outer.children.size()) {
            type = outer.children[step.index];
        } else if (step.bracket != Bracket::tuple || step.index != 0 || outer.is(Family::variant)) {
            return nullptr;
        }
    }
    return type;
}

} // namespace

bool needs_binding(const Request &request) {
    return !request.arguments.empty() || request.marker_style != MarkerStyle::plain ||
           (request.is_insert && request.insert_table.empty());
}

bool takes_blocks(const Request &request) {
    std::string sql = request.sql;
    complete_bare_insert(sql);
    const MarkedSql marked = find_markers(sql, request.marker_style);
    if (!marked.insert) return false;
    const auto is_cell = [&](const Marker &marker) { return marked.is_in_rows(marker); };
    return !marked.insert->has_rows ||
           (marked.marker_rows == 1 && std::ranges::all_of(marked.markers, is_cell));
}

Binder::Binder(RequestPtr request, BuildRules rules, SqlDialect dialect)
    : request_(std::move(request)), rules_(std::move(rules)), inlines_values_(dialect.inlines_values),
      marked_(find_markers(request_->sql, request_->marker_style)),
      literals_(rules_.for_parts(), dialect, parameters_) {
    parameters_ = request_->parameters;
    has_positional_ =
        std::ranges::any_of(request_->arguments, [](const auto &named) { return is_digit(named.first[0]); });
    size_t in_rows = 0;
    size_t given = 0;
    for (const Marker &marker : marked_.markers) {
        if (!marked_.is_in_rows(marker)) continue;
        in_rows++;
        if (find_argument(marker) != nullptr) given++;
    }
    // A query's header is that of its result, so one with RETURNING has no place for a schema.
    const bool fits_a_block =
        marked_.marker_rows != 0 && given == in_rows && !has_returning_clause(request_->sql);
    if (given != 0) rows_ = fits_a_block ? Rows::bound : Rows::mixed;
    if (given == 0 && marked_.marker_rows == 1 && request_->is_insert) rows_ = Rows::awaited;
    check_arguments();
    const std::string_view sql = request_->sql;
    append_sql(head_, rows_ == Rows::none ? sql : text_between(sql.data(), end_of(marked_.insert->format)),
               nullptr, nullptr);
}

const Argument *Binder::find_argument(const Marker &marker) const {
    auto found = request_->arguments.find(marker.name);
    // A position also fills the placeholder {p1:Type}.
    if (found == request_->arguments.end() && !marker.type.empty() && marker.name.size() > 1 &&
        marker.name[0] == 'p' && is_digit(marker.name[1])) {
        found = request_->arguments.find(std::string_view(marker.name).substr(1));
    }
    return found == request_->arguments.end() ? nullptr : &found->second;
}

// With no value, a placeholder may be a view's or the session's, and ? or @name may be SQL of its own.
void Binder::check_arguments() {
    for (const auto &[name, argument] : request_->arguments) {
        if (!*argument.value)
            naming_parameter(name, [] { fail(CHN_ERR_MISUSE, "its value was not put, or not closed"); });
    }
    std::set<const Argument *> used;
    for (const Marker &marker : marked_.markers) {
        const Argument *argument = find_argument(marker);
        used.insert(argument);
        const bool is_needed = marker.text[0] == '%' || (marker.is_positional() && has_positional_);
        if (argument == nullptr && is_needed && !(rows_ == Rows::awaited && marked_.is_in_rows(marker))) {
            naming_parameter(marker.name,
                             [&] { fail(CHN_ERR_MISUSE, "there is no value for the marker ", marker.text); });
        }
    }
    for (const auto &[name, argument] : request_->arguments) {
        if (used.contains(&argument)) continue;
        naming_parameter(name, [&, &name = name, &argument = argument] {
            if (is_digit(name[0])) fail(CHN_ERR_MISUSE, "there are more values than the SQL has markers");
            parameter_places_[name] = parameters_.size();
            parameters_.push_back({name, placeholder_text(nullptr, argument)});
        });
    }
}

// The value with its placeholder's type, if it has one.
Value Binder::placeholder_value(const Marker &marker, const Argument &argument) const {
    const TypePtr type = placeholder_type(marker);
    Value value = plain_value(argument, type);
    if (!type) return value;
    // The SQL itself asks for text here, so it is no slip.
    if (type->unwrapped().is(Family::string) && !value.type &&
        value.is(Kind::integer, Kind::decimal, Kind::real, Kind::moment, Kind::duration)) {
        value = Value::of_text(scalar_text(value));
    }
    return value.is(Kind::column_default) ? value : cell_value(make_cell(type, value, rules_.for_parts()), 0);
}

std::string Binder::placeholder_text(const TypePtr &type, const Argument &argument) const {
    const Value &value = **argument.value;
    if (argument.form == Form::identifier || argument.form == Form::escaped_text) return value.text();
    return parameter_text(make_cell(type ? type : parameter_type_of(value), value, rules_.for_parts()), 0);
}

std::string Binder::placeholder_sql(const Marker &marker, const Argument &argument) {
    const TypePtr type = placeholder_type(marker);
    const bool is_guessed = type && argument.form != Form::value && contains_family(*type, Family::variant);
    std::string text;
    if (marker.type == "Identifier") {
        text = scalar_text(**argument.value);
        if (inlines_values_) return sql_quoted(text, '`');
    } else if (!type || is_guessed) {
        text = placeholder_text(nullptr, argument);
    } else {
        const Value value = placeholder_value(marker, argument);
        if (value.is(Kind::column_default)) fail(CHN_ERR_VALUE, "only a whole cell of VALUES can be DEFAULT");
        const Column cell = make_cell(type, value, rules_.for_parts());
        if (!has_exact_text(*type)) return exact_sql(cell, 0);
        if (inlines_values_) return placeholder_literal(cell, marker.use);
        text = parameter_text(cell, 0);
    }
    // One value can have two texts, for placeholders of two types.
    auto [place, is_new] = parameter_places_.try_emplace(marker.name, parameters_.size());
    if (!is_new && parameters_[place->second].text == text) return std::string(marker.text);
    parameters_.push_back({is_new ? marker.name : concat("chn_value_", parameters_.size()), std::move(text)});
    return is_new ? std::string(marker.text) : concat('{', parameters_.back().name, ':', marker.type, '}');
}

std::optional<std::string> Binder::cell_sql(const Marker &marker, const Argument &argument,
                                            const Block &header, const TableDescription &table) const {
    const TypePtr type = cell_type(marker, header);
    if (!type) return std::nullopt;
    const std::string &column = header.names[marker.cell[0].index];
    try {
        const Column cell = make_cell(type, placeholder_value(marker, argument),
                                      marker.cell.size() == 1 ? rules_ : rules_.for_parts());
        if (!cell.default_rows.empty() && marker.cell.size() != 1)
            fail(CHN_ERR_VALUE, "only a whole cell of VALUES can be DEFAULT");
        const DescribedColumn *described = table.find(column);
        // For an Enum with no expression, the server's DEFAULT is a value that has no label.
        return !cell.default_rows.empty() && described != nullptr && !described->default_expression.empty()
                   ? "DEFAULT"
                   : exact_sql(cell, 0);
    } catch (Error &error) {
        error.message = concat("column ", in_quotes(column), ": ", error.message);
        throw;
    }
}

void Binder::append_unescaped(std::string &sql, std::string_view text) const {
    for (size_t at = 0; request_->marker_style == MarkerStyle::pyformat &&
                        (at = text.find("%%")) != std::string_view::npos;) {
        sql += text.substr(0, at + 1);
        text.remove_prefix(at + 2);
    }
    sql += text;
}

// `header` and `table` are for the rows of VALUES.
void Binder::append_sql(std::string &sql, std::string_view part, const Block *header,
                        const TableDescription *table) {
    for (const Marker &marker : marked_.markers) {
        const Argument *argument = find_argument(marker);
        if (argument == nullptr || marker.text.data() < part.data() || marker.text.data() >= end_of(part))
            continue;
        const std::string written = naming_parameter(marker.name, [&]() -> std::string {
            if (header != nullptr) {
                if (std::optional<std::string> cell = cell_sql(marker, *argument, *header, *table))
                    return *cell;
            }
            if (!marker.type.empty()) return placeholder_sql(marker, *argument);
            const Value value = plain_value(*argument, nullptr);
            if (argument->form == Form::identifier) return sql_quoted(value.text(), '`');
            return header != nullptr ? literals_.inline_sql(value, marker.use)
                                     : literals_.sql(value, marker.use, marker.operand);
        });
        append_unescaped(sql, text_between(part.data(), marker.text.data()));
        // The spaces keep `1-` and `-1` from making a comment.
        sql += written == marker.text ? written : concat(' ', written, ' ');
        part = text_between(end_of(marker.text), end_of(part));
    }
    append_unescaped(sql, part);
}

Request Binder::request_with(std::string sql) const {
    Request request = *request_;
    request.has_inlined_values = inlines_values_ && !request.arguments.empty();
    request.sql = std::move(sql);
    request.arguments.clear();
    request.parameters = parameters_;
    return request;
}

Request Binder::head() const {
    return request_with(head_);
}

Request Binder::with_rows(const Block &header, const TableDescription &table) {
    std::string sql = head_;
    append_sql(sql, text_between(end_of(marked_.insert->format), end_of(request_->sql)), &header, &table);
    return request_with(std::move(sql));
}

void Binder::check_row_size(const Block &header) const {
    const size_t size = marked_.markers.back().cell[0].index + 1;
    if (size != header.columns.size())
        fail(CHN_ERR_MISUSE, "a row of VALUES has ", size, " markers, but the insert takes ",
             header.columns.size(), " columns");
}

BlockPtr Binder::block(const Block &header) const {
    check_row_size(header);
    Builder builder(rules_.check_state, &header);
    for (const Marker &marker : marked_.markers) {
        if (!marked_.is_in_rows(marker)) continue;
        naming_parameter(marker.name, [&] {
            builder.in_row(
                [&](RowWriter &writer) { writer.store(placeholder_value(marker, *find_argument(marker))); });
        });
        if (marker.cell[0].index + 1 == header.columns.size()) builder.end_row();
    }
    return std::make_shared<const Block>(builder.finish());
}

} // namespace chn
