#pragma once

// What kind of statement SQL is, and how it ends.

#include <cstdint>
#include <string>
#include <string_view>

namespace chn {

// `format` can also be a column, so the word after it must look like the name of a format.
bool names_a_format(std::string_view word);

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

// Whether these two keywords follow each other anywhere, subqueries included. `second` may be empty.
bool has_keywords(std::string_view sql, std::string_view first, std::string_view second = {});

// Whether the statement may leave something in the server's session for the next one: a setting, a role, a
// database, a temporary table or a transaction. True for any statement that is not known to be harmless.
bool may_change_session(std::string_view sql);

} // namespace chn
