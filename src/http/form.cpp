#include "http/form.hpp"

#include "http/ascii.hpp"
#include "http/request_head.hpp"
#include "sql/settings.hpp"
#include "sql/statement.hpp"
#include "types/literals.hpp"
#include "values/exact_sql.hpp"

namespace chn {
namespace {

// A form has no way to escape the name of a part.
void check_part_name(std::string_view name, std::string_view owner) {
    const auto breaks_out = [](char letter) {
        return ascii::is_control(letter) || letter == '"' || letter == '\\';
    };
    refuse_over_http(std::ranges::any_of(name, breaks_out),
                     concat(owner, " whose name has a double quote, a backslash or a control character"));
}

// Beside a form, the server takes a field of such a name for part of an external table.
bool describes_a_table(std::string_view name) {
    return name.ends_with("_format") || name.ends_with("_types") || name.ends_with("_structure");
}

std::string structure_of(const Block &block) {
    std::string structure;
    for (size_t i = 0; i < block.columns.size(); i++) {
        // Old servers take no quotes here.
        const std::string &name = block.names[i];
        structure += concat(i == 0 ? "" : ", ", ascii::is_identifier(name) ? name : sql_quoted(name, '`'),
                            ' ', block.columns[i].type->name());
    }
    return structure;
}

// One that the SQL does not name may be for a view that it reads.
void add_parameters(const Request &request, HttpCall &call) {
    if (request.parameters.empty()) return;
    const bool has_rows = call.takes_rows || (is_insert_statement(call.sql) && has_inline_rows(call.sql));
    const bool may_read_views = !has_rows && has_keywords(call.sql, "FROM");
    const std::vector<Marker> markers = find_markers(call.sql, MarkerStyle::plain).markers;
    for (const Parameter &parameter : request.parameters) {
        const bool is_named = std::ranges::count(markers, parameter.name, &Marker::name) != 0;
        if (!is_named && !may_read_views) continue;
        refuse_over_http(has_rows, concat("the parameter ", in_quotes(parameter.name),
                                          ", which only the server can read, with an insert's rows"));
        check_part_name(parameter.name, "a parameter");
        call.form.push_back({"param_" + parameter.name, parameter.text});
    }
}

void add_tables(const Request &request, HttpCall &call) {
    call.tables = request.tables;
    std::ranges::stable_sort(call.tables, {}, &NamedBlock::name);
    for (size_t i = 0; i < call.tables.size(); i++) {
        const NamedBlock &table = call.tables[i];
        if (table.name.empty() || table.block->columns.empty())
            fail(CHN_ERR_MISUSE, "an external table needs a name and at least one column");
        check_part_name(table.name, "an external table");
        if (i != 0 && call.tables[i - 1].name == table.name) continue;
        call.form.push_back({table.name + "_format", "Native"});
        call.form.push_back({table.name + "_structure", structure_of(*table.block)});
    }
}

void move_hidden_settings_to_sql(std::vector<HttpField> &fields, HttpCall &call) {
    const std::vector<SqlSetting> in_sql = find_settings(call.sql).settings;
    std::string format = "Native";
    std::string settings;
    std::erase_if(fields, [&](const HttpField &field) {
        if (field.name == "default_format") format = field.value;
        if (field.name == "default_format" || !describes_a_table(field.name)) return false;
        if (std::ranges::count(in_sql, field.name, &SqlSetting::name) == 0)
            settings += concat(settings.empty() ? "" : ", ", sql_quoted(field.name, '`'), " = ",
                               sql_string(field.value));
        return true;
    });
    if (settings.empty()) return;
    const FormatClause clause = find_format_clause(call.sql);
    if (!is_insert_statement(call.sql) && clause.text.empty()) {
        call.sql = concat(before_semicolon(call.sql), "\nFORMAT ", format, " SETTINGS ", settings);
        return;
    }
    // A FORMAT of its own is already there, or would be taken for that of the rows.
    SqlTokens tokens(call.sql);
    if (!clause.text.empty()) tokens.skip_to(end_of(clause.text));
    while (!tokens.peek().empty() && !is_keyword(tokens.peek(), "SETTINGS")) tokens.next();
    const bool has_clause = tokens.accept("SETTINGS");
    call.sql.insert(call.sql.size() - tokens.rest().size(),
                    concat(has_clause ? " " : " SETTINGS ", settings, has_clause ? "," : " "));
}

} // namespace

void attach_form(const Request &request, const SessionConfig &config, std::vector<HttpField> &fields,
                 HttpCall &call) {
    add_parameters(request, call);
    add_tables(request, call);
    if (call.form.empty()) return;
    call.boundary = hex_of(as_bytes(config.crypto->random_bytes(16)));
    move_hidden_settings_to_sql(fields, call);
}

} // namespace chn
