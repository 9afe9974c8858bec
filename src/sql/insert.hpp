#pragma once

// The parts of an INSERT.

#include "sql/tokens.hpp"

#include <optional>

namespace chn {

// An INSERT's schema looks just like a SELECT's header, and not every server marks it.
bool is_insert_statement(SqlTokens tokens);
inline bool is_insert_statement(std::string_view sql) {
    return is_insert_statement(SqlTokens(sql));
}

// Of an INSERT whose rows come from the client. The views lie in its SQL.
struct InsertClauses {
    std::string_view head;    // all before its VALUES or FORMAT
    std::string_view source;  // the table, table function or input() whose columns it takes
    std::string_view columns; // the list between its brackets; empty for all
    std::string_view format;  // the word VALUES, or the name after FORMAT
    bool from_input = false;
    bool has_rows = false; // in the SQL, after `format`

    bool has_sql_rows() const { return has_rows && is_keyword(format, "VALUES"); }
};
std::optional<InsertClauses> find_insert(SqlTokens tokens);

// The same, if it has no rows of its own.
std::optional<InsertClauses> find_open_insert(std::string_view sql);

// Whether anything follows the VALUES or the FORMAT of an INSERT. A server that asks for rows ignores it.
bool has_inline_rows(std::string_view sql);

// Whether it is an INSERT with a RETURNING clause.
bool has_returning_clause(std::string_view sql);
// That clause's SELECT as a query of its own, on the insert's table. It has the same columns.
std::string returning_query(std::string_view sql);
// Gives an INSERT that clause, in place of any that it has. `select` may leave out the word SELECT.
void set_returning_clause(std::string &sql, std::string_view select);

// How many rows follow the VALUES of an INSERT, if any do.
std::optional<uint64_t> count_sql_rows(std::string_view sql);

// Adds VALUES to an INSERT that only names its table, which the server would take for a syntax error.
void complete_bare_insert(std::string &sql);

} // namespace chn
