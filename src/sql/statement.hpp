#pragma once

// What HTTP must learn from SQL, where the native protocol's server would have told or not cared.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace chn {

// An INSERT that has no rows of its own. The views lie in its SQL.
struct OpenInsert {
    std::string_view head;    // all before its VALUES or FORMAT
    std::string_view source;  // the table, table function or input() whose columns it takes
    std::string_view columns; // the list between its brackets; empty for all
    bool from_input = false;
};
std::optional<OpenInsert> find_open_insert(std::string_view sql);

// The names in a list, unquoted; nothing if it has anything else, such as `* EXCEPT (a)`.
std::optional<std::vector<std::string>> plain_names(std::string_view list);

// Over TCP, the clause has no effect unless it discards the rows. Not for an INSERT.
struct FormatClause {
    std::string_view text; // lies in the SQL; empty if there is none
    bool discards_rows = false;
};
FormatClause find_format_clause(std::string_view sql);

// `clause` lies in `sql`, or is empty.
std::string without_clause(std::string_view sql, std::string_view clause);

// Up to its last token, so that it can go in brackets.
std::string_view before_semicolon(std::string_view sql);

enum class StatementKind : uint8_t {
    select,
    other_read, // SHOW, DESCRIBE and the like
    insert,
    use,
    stateful, // SET and the others that need a session
    other,
};
StatementKind kind_of_statement(std::string_view sql);

} // namespace chn
