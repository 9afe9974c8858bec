#include "client/tables.hpp"

#include "base/error.hpp"
#include "sql/clauses.hpp"
#include "sql/script.hpp"

#include <chnative/conn.h>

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

} // namespace

BlockPtr server_table(const ServerInfo &server, int32_t which) {
    auto block = std::make_shared<Block>();
    if (which == CHN_SERVER_SETTINGS) {
        block->add("name", text_column(server.settings, &Setting::name));
        block->add("flags", number_column(server.settings, &Setting::flags));
        block->add("value", text_column(server.settings, &Setting::value));
    } else if (which == CHN_SERVER_PASSWORD_RULES) {
        block->add("pattern", text_column(server.password_rules, &PasswordRule::pattern));
        block->add("message", text_column(server.password_rules, &PasswordRule::message));
    } else {
        fail(CHN_ERR_MISUSE, "the server has no table numbered ", which);
    }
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
