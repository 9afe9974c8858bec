#include "sql/clauses.hpp"

#include "sql/insert.hpp"
#include "sql/settings.hpp"
#include "sql/statement.hpp"

namespace chn {
namespace {

void take_outfile_options(SqlTokens &tokens, std::vector<SqlClause> &clauses) {
    for (;;) {
        if (tokens.accept("APPEND")) {
            clauses.push_back({"outfile_option", "APPEND"});
        } else if (tokens.accept("TRUNCATE")) {
            clauses.push_back({"outfile_option", "TRUNCATE"});
        } else if (tokens.accept("AND") && tokens.accept("STDOUT")) {
            clauses.push_back({"outfile_option", "AND STDOUT"});
        } else if (tokens.accept("COMPRESSION")) {
            clauses.push_back({"outfile_option", "COMPRESSION " + unquoted(tokens.next())});
            if (tokens.accept("LEVEL")) tokens.next();
        } else {
            return;
        }
    }
}

// Returns the clause, as it lies in the SQL.
std::string_view add_outfile(std::string_view sql, std::vector<SqlClause> &clauses) {
    SqlTokens tokens(sql);
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        if (!is_keyword(token, "INTO") || !tokens.accept("OUTFILE")) continue;
        const std::string_view path = tokens.next();
        clauses.push_back({"outfile", kind_of_token(path) == TokenKind::string ? unquoted(path) : ""});
        take_outfile_options(tokens, clauses);
        return text_between(token.data(), tokens.rest().data());
    }
    return {};
}

bool ends_an_operand(std::string_view token) {
    if (kind_of_token(token) == TokenKind::symbol) return token == "(" || token == "]" || token == "}";
    return !is_any_keyword(token,
                           {"SELECT", "DISTINCT", "ALL", "FROM", "JOIN", "TABLE", "AS", "BY", "AND", "OR",
                            "NOT", "IN", "LIKE", "ILIKE", "DIV", "MOD", "THEN", "ELSE", "INTERVAL"});
}

// A format that is misspelt, quoted or new is told from a column called `format` by what comes before it.
std::string_view find_unlisted_format(std::string_view sql) {
    const StatementKind kind = kind_of_statement(sql);
    if (kind != StatementKind::select && kind != StatementKind::other_read) return {};
    SqlTokens tokens(sql);
    std::string_view previous;
    for (std::string_view token = tokens.next(); !token.empty(); previous = token, token = tokens.next()) {
        if (!is_keyword(token, "FORMAT") || !ends_an_operand(previous)) continue;
        SqlTokens ahead = tokens;
        const std::string_view name = ahead.next();
        const bool is_name = kind_of_token(name) != TokenKind::symbol &&
                             !is_any_keyword(name, {"ASC", "DESC", "ASCENDING", "DESCENDING", "FINAL"});
        if (is_name && (ahead.peek().empty() || ahead.accept("SETTINGS"))) return name;
    }
    return {};
}

void add_output_clauses(std::string_view sql, std::vector<SqlClause> &clauses) {
    const std::string_view outfile = add_outfile(sql, clauses);
    const std::string rest = without_clause(sql, outfile);
    if (!outfile.empty()) clauses.push_back({"without_outfile", rest});
    SqlTokens listed(find_format_clause(rest).text);
    const std::string_view format = listed.accept("FORMAT") ? listed.next() : find_unlisted_format(rest);
    if (!format.empty()) clauses.push_back({"format", unquoted(format)});
}

// Returns the SQL without its rows.
std::string_view add_insert_clauses(std::string_view sql, std::vector<SqlClause> &clauses) {
    const std::optional<InsertClauses> insert = find_insert(SqlTokens(sql));
    if (!insert) return sql;
    if (insert->has_rows) return insert->head;
    clauses.push_back({"insert_head", std::string(insert->head)});
    SqlTokens after_head(text_between(end_of(insert->head), end_of(sql)));
    if (after_head.accept("FORMAT")) clauses.push_back({"format", unquoted(insert->format)});
    return sql;
}

} // namespace

std::vector<SqlClause> find_clauses(std::string_view sql) {
    std::vector<SqlClause> clauses;
    std::string completed(sql);
    complete_bare_insert(completed);
    if (is_insert_statement(sql)) {
        if (has_returning_clause(sql)) clauses.push_back({"returning", returning_query(sql)});
        sql = add_insert_clauses(completed, clauses);
    } else {
        add_output_clauses(sql, clauses);
    }
    const SqlSettings found = find_settings(sql);
    for (const SqlSetting &setting : found.settings) {
        const std::string kind = setting.is_default ? "default." : found.lasting ? "set." : "setting.";
        clauses.push_back({kind + setting.name, setting.value});
    }
    return clauses;
}

} // namespace chn
