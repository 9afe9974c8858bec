#include "client/tables.hpp"

#include "base/error.hpp"
#include "sql/clauses.hpp"
#include "sql/script.hpp"

#include <chnative/conn.h>
#include <chnative/server.h>

namespace chn {
namespace {

template <class Row, class Text>
Column text_column(const std::vector<Row> &rows, Text Row::*member) {
    Column column(simple_type(CHN_KIND_STRING), nullptr);
    for (const Row &row : rows) column.push_string(row.*member);
    return column;
}

template <class Row>
Column number_column(const std::vector<Row> &rows, uint64_t Row::*member) {
    Column column(simple_type(CHN_KIND_UINT64), nullptr);
    for (const Row &row : rows) column.values.push(row.*member);
    column.rows = rows.size();
    return column;
}

BlockPtr settings_table(const std::vector<Setting> &settings) {
    auto block = std::make_shared<Block>();
    block->add("name", text_column(settings, &Setting::name));
    block->add("flags", number_column(settings, &Setting::flags));
    block->add("value", text_column(settings, &Setting::value));
    return block;
}

} // namespace

BlockPtr server_table(const ServerInfo &server, int32_t which) {
    if (which == CHN_SERVER_SETTINGS) return settings_table(server.settings);
    if (which != CHN_SERVER_PASSWORD_RULES) fail(CHN_ERR_MISUSE, "the server has no table numbered ", which);
    auto block = std::make_shared<Block>();
    block->add("pattern", text_column(server.password_rules, &PasswordRule::pattern));
    block->add("message", text_column(server.password_rules, &PasswordRule::message));
    return block;
}

BlockPtr request_table(const Request &request, int32_t which) {
    if (which == CHN_SESSION_SETTINGS) return settings_table(request.settings);
    if (which != CHN_SESSION_PARAMETERS) fail(CHN_ERR_MISUSE, "a session has no table numbered ", which);
    auto block = std::make_shared<Block>();
    block->add("name", text_column(request.parameters, &Parameter::name));
    block->add("value", text_column(request.parameters, &Parameter::text));
    return block;
}

BlockPtr clause_table(std::string_view sql) {
    const std::vector<SqlClause> clauses = find_clauses(sql);
    auto block = std::make_shared<Block>();
    block->add("name", text_column(clauses, &SqlClause::name));
    block->add("value", text_column(clauses, &SqlClause::value));
    return block;
}

BlockPtr script_table(std::string_view script) {
    const std::vector<ScriptStatement> statements = split_script(script);
    auto block = std::make_shared<Block>();
    block->add("sql", text_column(statements, &ScriptStatement::sql));
    block->add("line", number_column(statements, &ScriptStatement::line));
    return block;
}

} // namespace chn
