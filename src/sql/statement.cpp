#include "sql/statement.hpp"

#include "sql/insert.hpp"
#include "sql/names.hpp"
#include "types/name.hpp"

#include <algorithm>

namespace chn {

bool names_a_format(std::string_view word) {
    constexpr std::string_view families[] = {
        "Arrow",        "Avro",     "BSON",   "Buffers",      "CSV",       "CapnProto", "CustomSeparated",
        "Hash",         "JSON",     "NDJSON", "LineAsString", "Markdown",  "MsgPack",   "MySQLWire",
        "Native",       "Npy",      "Null",   "ODBCDriver2",  "ORC",       "Parquet",   "Pretty",
        "Prometheus",   "Protobuf", "Raw",    "RowBinary",    "SQLInsert", "TSKV",      "TSV",
        "TabSeparated", "Template", "Values", "Vertical",     "XML",
    };
    return std::ranges::any_of(
        families, [&](std::string_view family) { return same_word(word.substr(0, family.size()), family); });
}

FormatClause find_format_clause(std::string_view sql) {
    SqlTokens tokens(sql);
    FormatClause clause;
    std::string_view previous;
    for (std::string_view token = tokens.next(); !token.empty(); previous = token, token = tokens.next()) {
        if (!is_keyword(token, "FORMAT") || previous == "," || previous == "." ||
            is_any_keyword(previous, {"SELECT", "DISTINCT", "FROM", "JOIN"})) {
            continue;
        }
        SqlTokens ahead = tokens;
        const std::string_view name = ahead.next_at_any_depth();
        const char *end = ahead.rest().data();
        if (names_a_format(name) && (ahead.peek().empty() || ahead.accept("SETTINGS"))) {
            clause = {text_between(token.data(), end), is_keyword(name, "NULL")};
        }
    }
    return clause;
}

std::string without_clause(std::string_view sql, std::string_view clause) {
    if (clause.empty()) return std::string(sql);
    return std::string(sql).erase(static_cast<size_t>(clause.data() - sql.data()), clause.size());
}

std::string_view before_semicolon(std::string_view sql) {
    SqlTokens tokens(sql);
    const char *end = sql.data();
    while (!tokens.next().empty()) end = tokens.rest().data();
    return text_between(sql.data(), end);
}

StatementKind kind_of_statement(std::string_view sql) {
    SqlTokens tokens(sql);
    if (is_insert_statement(tokens)) return StatementKind::insert;
    const std::string_view first = tokens.next();
    if (first == "(" || is_any_keyword(first, {"SELECT", "WITH", "FROM"})) return StatementKind::select;
    if (is_any_keyword(first, {"SHOW", "DESCRIBE", "DESC", "EXISTS", "EXPLAIN"}))
        return StatementKind::other_read;
    if (is_keyword(first, "USE")) return StatementKind::use;
    if (is_any_keyword(first, {"SET", "BEGIN", "START"})) return StatementKind::stateful;
    // With a statement after the user, it holds for that alone.
    if (is_keyword(first, "EXECUTE") && tokens.accept("AS")) {
        skip_name(tokens);
        return tokens.peek().empty() || tokens.peek() == "@" ? StatementKind::stateful : StatementKind::other;
    }
    if (tokens.accept("OR")) tokens.accept("REPLACE");
    const bool creates = is_any_keyword(first, {"CREATE", "REPLACE"});
    return creates && tokens.accept("TEMPORARY") ? StatementKind::stateful : StatementKind::other;
}

bool has_keywords(std::string_view sql, std::string_view first, std::string_view second) {
    SqlTokens tokens(sql);
    for (std::string_view token; !(token = tokens.next_at_any_depth()).empty();) {
        if (is_keyword(token, first) && (second.empty() || is_keyword(tokens.peek_at_any_depth(), second)))
            return true;
    }
    return false;
}

bool may_change_session(std::string_view sql) {
    SqlTokens tokens(sql);
    const std::string_view first = tokens.next();
    const bool moves_rows = first == "(" || is_any_keyword(first, {"SELECT", "INSERT", "WITH", "FROM", "SHOW",
                                                                   "DESCRIBE", "DESC", "EXISTS", "EXPLAIN"});
    if (!moves_rows &&
        !is_any_keyword(first, {"ALTER", "ATTACH", "BACKUP", "CHECK", "CREATE", "DELETE", "DETACH", "DROP",
                                "EXCHANGE", "GRANT", "KILL", "OPTIMIZE", "RENAME", "REPLACE", "REVOKE",
                                "SYSTEM", "TRUNCATE", "UNDROP", "UPDATE"})) {
        return true;
    }
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        // Any statement can follow these two words.
        if (is_keyword(token, "PARALLEL") && tokens.accept("WITH")) return true;
        if (!moves_rows && is_any_keyword(token, {"TEMPORARY", "HYPOTHETICAL"})) return true;
        // The rest is rows, which may be many.
        if (moves_rows && is_keyword(token, "VALUES") && tokens.peek_at_any_depth() == "(" &&
            is_keyword(first, "INSERT"))
            break;
    }
    return false;
}

} // namespace chn
