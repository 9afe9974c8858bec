#include "sql/statement.hpp"

#include "sql/sql_tokens.hpp"
#include "types/name.hpp"

namespace chn {
namespace {

bool is_any_keyword(std::string_view word, std::initializer_list<std::string_view> keywords) {
    return std::ranges::any_of(keywords, [&](std::string_view keyword) { return is_keyword(word, keyword); });
}

std::string_view text_between(const char *start, const char *end) {
    return {start, static_cast<size_t>(end - start)};
}

// Takes a name, a quoted name or a {name:Identifier} placeholder.
void skip_name(SqlTokens &tokens) {
    std::string_view token = tokens.next();
    if (token != "{") return;
    while (!token.empty() && token != "}") token = tokens.next();
}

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

// The call of input(), at any depth.
std::string_view find_input_call(std::string_view sql) {
    SqlTokens tokens(sql);
    for (std::string_view token = tokens.next_at_any_depth(); !token.empty();
         token = tokens.next_at_any_depth()) {
        if (token != "input" || !tokens.accept("(")) continue;
        if (!tokens.next_at_any_depth().starts_with('\'')) continue;
        tokens = SqlTokens(text_between(token.data() + token.size(), sql.data() + sql.size()));
        tokens.next();
        return text_between(token.data(), tokens.rest().data());
    }
    return {};
}

// `format` can also be a column, so the name after it must look like that of a format.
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

std::string unquoted_name(std::string_view token) {
    constexpr std::string_view letters = "0bfnrt";
    constexpr std::string_view meanings{"\0\b\f\n\r\t", letters.size()};
    std::string name;
    for (size_t i = 1; i + 1 < token.size(); i++) {
        const bool is_escaped = token[i] == '\\';
        if (is_escaped) i++;
        const size_t letter = is_escaped ? letters.find(token[i]) : letters.npos;
        name += letter == letters.npos ? token[i] : meanings[letter];
    }
    return name;
}

} // namespace

std::optional<OpenInsert> find_open_insert(std::string_view sql) {
    if (!is_insert_statement(sql)) return std::nullopt;
    SqlTokens tokens(sql);
    for (std::string_view token = tokens.next(); !is_keyword(token, "INSERT") || !tokens.accept("INTO");) {
        token = tokens.next();
        if (token.empty()) return std::nullopt;
    }
    OpenInsert insert;
    insert.source = take_target(tokens);
    if (tokens.peek() == "(") insert.columns = take_bracketed(tokens);

    bool selects = false;
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        selects = selects || is_any_keyword(token, {"SELECT", "WITH", "FROM"});
        const bool is_format = is_keyword(token, "FORMAT");
        if (!is_format && (selects || !is_keyword(token, "VALUES"))) continue;
        SqlTokens ahead = tokens;
        const std::string_view format = is_format ? ahead.next() : token;
        const bool is_open = holds_no_rows(format, ahead.rest());
        if (!is_open && selects) continue;
        if (!is_open) return std::nullopt;

        insert.head = text_between(sql.data(), token.data());
        if (selects) insert = {insert.head, find_input_call(insert.head), {}, true};
        return insert.source.empty() ? std::nullopt : std::optional(insert);
    }
    return std::nullopt;
}

std::optional<std::vector<std::string>> plain_names(std::string_view list) {
    std::vector<std::string> names;
    SqlTokens tokens(list);
    const char *last_end = nullptr;
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        const bool is_quoted = token[0] == '`' || token[0] == '"';
        if (names.empty() || token == ",") names.emplace_back();
        if (is_quoted) {
            // A doubled quote reads as two tokens with nothing between them.
            if (token.data() == last_end) names.back() += token[0];
            names.back() += unquoted_name(token);
            last_end = token.data() + token.size();
        } else if (token == "." || is_word_letter(token[0])) {
            names.back() += token;
        } else if (token != ",") {
            return std::nullopt;
        }
    }
    if (!names.empty() && names.back().empty()) names.pop_back();
    return names;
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
        const std::string_view name = ahead.next();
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
    if (is_insert_statement(sql)) return StatementKind::insert;
    SqlTokens tokens(sql);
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

} // namespace chn
