#include "sql/insert.hpp"

#include "base/error.hpp"
#include "sql/names.hpp"
#include "sql/statement.hpp"

#include <algorithm>

namespace chn {
namespace {

// Takes [database.]table or FUNCTION name(...), and returns it without the keyword.
std::string_view take_target(SqlTokens &tokens) {
    const auto is_clause = [](std::string_view token) {
        return token == "(" || token == "." ||
               is_any_keyword(token, {"VALUES", "FORMAT", "SETTINGS", "SELECT"});
    };
    // Either keyword can also be the table's name.
    const auto accept_keyword = [&](std::string_view keyword) {
        SqlTokens ahead = tokens;
        if (!ahead.accept(keyword) || is_clause(ahead.peek())) return false;
        tokens = ahead;
        return true;
    };
    accept_keyword("TABLE");
    const bool is_function = accept_keyword("FUNCTION");
    const std::string_view first = tokens.peek();
    if (first.empty()) return {};
    skip_name(tokens);
    if (is_function || tokens.accept(".")) skip_name(tokens);
    return text_between(first.data(), tokens.rest().data());
}

// Takes a bracket, and returns what is inside it.
std::string_view take_bracketed(SqlTokens &tokens) {
    const char *start = tokens.next().data() + 1;
    const std::string_view inside = text_between(start, tokens.rest().data());
    return inside.substr(0, inside.rfind(')'));
}

// Takes an INSERT up to the end of its column list, and returns its source and columns.
std::optional<InsertClauses> take_destination(SqlTokens &tokens) {
    if (!is_insert_statement(tokens)) return std::nullopt;
    for (std::string_view token = tokens.next(); !is_keyword(token, "INSERT") || !tokens.accept("INTO");) {
        token = tokens.next();
        if (token.empty()) return std::nullopt;
    }
    InsertClauses insert;
    insert.source = take_target(tokens);
    if (tokens.peek() == "(") insert.columns = take_bracketed(tokens);
    return insert;
}

// The statement's call of input(), at any depth.
std::string_view find_input_call(SqlTokens tokens) {
    for (std::string_view token = tokens.next_at_any_depth(); !token.empty() && token != ";";
         token = tokens.next_at_any_depth()) {
        SqlTokens ahead = tokens;
        if (token != "input" || !ahead.accept("(") || kind_of_token(ahead.peek()) != TokenKind::string)
            continue;
        tokens.next();
        return text_between(token.data(), tokens.rest().data());
    }
    return {};
}

// Of what follows an INSERT's format. Rows in a text format need not be made of SQL's tokens, so only blanks
// count as nothing, and comments where no row could look like one.
bool holds_no_rows(std::string_view format, SqlTokens after) {
    const bool no_row_is_a_comment =
        is_any_keyword(format, {"VALUES", "NATIVE"}) || is_keyword(format.substr(0, 4), "JSON");
    std::string_view rest = after.rest();
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (!no_row_is_a_comment && !rest.empty() && rest[0] != ';') return false;
    after.accept(";");
    return after.next_at_any_depth().empty();
}

} // namespace

bool is_insert_statement(SqlTokens tokens) {
    if (!tokens.accept("WITH")) return tokens.accept("INSERT");
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        if (is_keyword(token, "SELECT")) return false;
        if (is_keyword(token, "INSERT") && tokens.accept("INTO")) return true;
    }
    return false;
}

std::optional<InsertClauses> find_insert(SqlTokens tokens) {
    const char *start = tokens.rest().data();
    const std::optional<InsertClauses> destination = take_destination(tokens);
    if (!destination) return std::nullopt;
    InsertClauses insert = *destination;
    for (std::string_view token = tokens.next(); !token.empty() && !insert.source.empty();
         token = tokens.next()) {
        if (!insert.from_input && is_any_keyword(token, {"SELECT", "WITH", "FROM"})) {
            insert = {{}, find_input_call(tokens), {}, {}, true};
        }
        const bool is_format = is_keyword(token, "FORMAT");
        if (!is_format && (insert.from_input || !is_keyword(token, "VALUES"))) continue;
        SqlTokens ahead = tokens;
        insert.format = is_format ? ahead.next_at_any_depth() : token;
        insert.has_rows = !holds_no_rows(insert.format, ahead);
        // In a SELECT, `format` can be a column.
        if (insert.from_input &&
            (token.data() < insert.source.data() || (insert.has_rows && !names_a_format(insert.format))))
            continue;
        insert.head = text_between(start, token.data());
        return insert;
    }
    return std::nullopt;
}

std::optional<InsertClauses> find_open_insert(std::string_view sql) {
    const std::optional<InsertClauses> insert = find_insert(SqlTokens(sql));
    return insert && !insert->has_rows ? insert : std::nullopt;
}

bool has_inline_rows(std::string_view sql) {
    const std::optional<InsertClauses> insert = find_insert(SqlTokens(sql));
    if (!insert || !insert->has_rows) return false;
    // Old servers take their settings after the format.
    SqlTokens after(text_between(end_of(insert->format), end_of(sql)));
    return !(after.accept("SETTINGS") && !after.next().empty() && after.accept("="));
}

bool has_returning_clause(std::string_view sql) {
    SqlTokens tokens(sql);
    return take_destination(tokens) && tokens.accept("RETURNING");
}

std::string returning_query(std::string_view sql) {
    SqlTokens tokens(sql);
    const std::optional<InsertClauses> insert = take_destination(tokens);
    if (!insert || !tokens.accept("RETURNING") || tokens.peek() != "(") return {};
    std::string_view select = take_bracketed(tokens);
    for (SqlTokens inner(select); inner.peek() == "("; inner = SqlTokens(select)) {
        const std::string_view bracketed = take_bracketed(inner);
        if (!inner.peek().empty()) break;
        select = bracketed;
    }
    const char *keyword = nullptr;
    SqlTokens clauses(select);
    for (std::string_view token = clauses.next(); !token.empty(); token = clauses.next()) {
        if (is_keyword(token, "FROM")) return std::string(select);
        if (keyword == nullptr && is_keyword(token, "SELECT")) keyword = token.data();
    }
    if (keyword == nullptr) return std::string(select);
    return concat(text_between(select.data(), keyword), " FROM ", insert->source, ' ',
                  text_between(keyword, end_of(select)));
}

void set_returning_clause(std::string &sql, std::string_view select) {
    SqlTokens tokens(sql);
    if (!take_destination(tokens)) fail(CHN_ERR_OPTION, "is only for an INSERT");
    const size_t start = sql.size() - tokens.rest().size();
    if (tokens.accept("RETURNING")) tokens.next();
    const std::string_view first = SqlTokens(select).peek();
    const bool is_whole = is_any_keyword(first, {"SELECT", "WITH", "FROM"});
    // The line feed ends a comment that `select` may end in.
    const std::string clause =
        first.empty() ? ""
                      : concat(" RETURNING (", is_whole ? "" : "SELECT ", before_semicolon(select), "\n)");
    sql.replace(start, sql.size() - tokens.rest().size() - start, clause);
}

void complete_bare_insert(std::string &sql) {
    SqlTokens tokens(sql);
    if (!tokens.accept("INSERT")) return;
    size_t end = sql.size();
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        if (is_any_keyword(token, {"VALUES", "FORMAT", "SELECT", "WITH", "FROM"})) return;
        end = static_cast<size_t>(tokens.rest().data() - sql.data());
    }
    sql.insert(end, " VALUES");
}

std::optional<uint64_t> count_sql_rows(std::string_view sql) {
    SqlTokens tokens(sql);
    const std::optional<InsertClauses> insert = find_insert(tokens);
    if (!insert || !insert->has_sql_rows() || insert->from_input) return std::nullopt;
    tokens.skip_to(end_of(insert->format));
    uint64_t rows = 0;
    for (std::string_view token = tokens.next(); token == "(" || token == ","; token = tokens.next()) {
        if (token == "(") rows++;
    }
    return rows;
}

} // namespace chn
