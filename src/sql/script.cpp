#include "sql/script.hpp"

#include "sql/insert.hpp"

#include <algorithm>

namespace chn {
namespace {

// Returns where the rows end, with the line feed of the last.
const char *end_of_rows(std::string_view rows) {
    size_t end = rows.find('\n', rows.find_first_not_of(" \t\r\n"));
    while (end != std::string_view::npos && !rows.substr(end).starts_with("\n\n") &&
           !rows.substr(end).starts_with("\n\r\n")) {
        end = rows.find('\n', end + 1);
    }
    return end == std::string_view::npos ? end_of(rows) : rows.data() + end + 1;
}

// Takes a statement, and returns where it ends.
const char *take_statement(SqlTokens &tokens) {
    const std::optional<InsertClauses> insert = find_insert(tokens);
    if (insert && insert->has_rows && !insert->has_sql_rows()) {
        tokens.skip_to(end_of(insert->format));
        if (!tokens.peek().empty()) tokens.skip_to(end_of_rows(tokens.rest()));
        return tokens.rest().data();
    }
    const char *end = nullptr;
    for (std::string_view token = tokens.next_at_any_depth(); !token.empty() && token != ";";
         token = tokens.next_at_any_depth()) {
        end = end_of(token);
    }
    return end;
}

} // namespace

std::vector<ScriptStatement> split_script(std::string_view script) {
    std::vector<ScriptStatement> statements;
    SqlTokens tokens(script);
    const char *counted = script.data();
    uint64_t line = 1;
    for (std::string_view first = tokens.peek_at_any_depth(); !first.empty();
         first = tokens.peek_at_any_depth()) {
        if (tokens.accept(";")) continue;
        line += static_cast<uint64_t>(std::count(counted, first.data(), '\n'));
        counted = first.data();
        statements.push_back({text_between(first.data(), take_statement(tokens)), line});
    }
    return statements;
}

} // namespace chn
