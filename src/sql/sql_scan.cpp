#include "sql/sql_scan.hpp"

#include "sql/sql_tokens.hpp"

#include <algorithm>

namespace chn {
namespace {

std::string_view without_quotes(std::string_view token) {
    return token.size() >= 2 && SqlTokens::is_quote(token[0]) ? token.substr(1, token.size() - 2) : token;
}

// name [= value], ...
void read_assignments(SqlTokens &tokens, std::vector<SqlSetting> &settings) {
    do {
        SqlSetting setting{without_quotes(tokens.next()), "1"};
        if (tokens.accept("=")) {
            const bool has_sign = tokens.accept("-") || tokens.accept("+");
            const std::string_view value = tokens.next();
            setting.value = without_quotes(value);
            setting.is_default = !has_sign && is_keyword(value, "DEFAULT");
            if (value == "{") setting.value = {};
            // The rest of a fraction, a map or a parameter.
            if (tokens.accept(".")) tokens.next();
            for (std::string_view part = value; value == "{" && !part.empty() && part != "}";) {
                part = tokens.next();
            }
        }
        settings.push_back(setting);
    } while (tokens.accept(","));
}

} // namespace

bool is_keyword(std::string_view word, std::string_view keyword) {
    return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                      [](char letter, char capital) {
                          return (letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter) == capital;
                      });
}

bool is_insert_statement(std::string_view sql) {
    SqlTokens tokens(sql);
    if (!tokens.accept("WITH")) return tokens.accept("INSERT");
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        if (is_keyword(token, "SELECT")) return false;
        if (is_keyword(token, "INSERT") && tokens.accept("INTO")) return true;
    }
    return false;
}

bool holds_no_rows(std::string_view format, std::string_view rest) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (rest.starts_with("--") || rest.starts_with("/*")) {
        const bool no_row_starts_so = is_keyword(format, "VALUES") || is_keyword(format, "NATIVE") ||
                                      is_keyword(format.substr(0, 4), "JSON");
        return no_row_starts_so && SqlTokens(rest).next().empty();
    }
    return rest.empty() || (rest[0] == ';' && SqlTokens(rest.substr(1)).next().empty());
}

bool has_inline_rows(std::string_view sql) {
    SqlTokens tokens(sql);
    bool followed = false;
    bool selects = false;
    std::string_view previous;
    for (std::string_view token = tokens.next(); !token.empty(); previous = token, token = tokens.next()) {
        selects = selects || is_keyword(token, "SELECT") || is_keyword(token, "FROM");
        const bool is_format = is_keyword(token, "FORMAT");
        if (!is_format && !is_keyword(token, "VALUES")) continue;
        // Both words can be names too. Where one may be, a later one counts.
        const bool may_be_name = selects || previous == "." || is_keyword(previous, "INTO") ||
                                 is_keyword(previous, "TABLE") || is_keyword(previous, "FUNCTION") ||
                                 tokens.peek() == "=";
        SqlTokens ahead = tokens;
        const std::string_view format = is_format ? ahead.next() : token;
        const bool is_bare = is_format ? holds_no_rows(format, ahead.rest()) : ahead.peek().empty();
        const bool has_settings = ahead.accept("SETTINGS") && !ahead.next().empty() && ahead.accept("=");
        followed = !is_bare && !has_settings;
        if (!may_be_name) break;
    }
    return followed;
}

void complete_bare_insert(std::string &sql) {
    SqlTokens tokens(sql);
    if (!tokens.accept("INSERT")) return;
    size_t end = sql.size();
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        for (const std::string_view source : {"VALUES", "FORMAT", "SELECT", "WITH", "FROM"}) {
            if (is_keyword(token, source)) return;
        }
        end = sql.size() - tokens.rest().size();
    }
    sql.insert(end, " VALUES");
}

SqlSettings find_settings(std::string_view sql) {
    SqlSettings found;
    SqlTokens tokens(sql);
    found.lasting = tokens.accept("SET");
    if (found.lasting && tokens.accept("TIME") && tokens.accept("ZONE")) {
        tokens.accept("=");
        found.settings.push_back({"session_timezone", without_quotes(tokens.next())});
        return found;
    }
    if (found.lasting) {
        read_assignments(tokens, found.settings);
        return found;
    }
    // A plain search spares most statements the scan.
    constexpr std::string_view keyword = "SETTINGS";
    const auto same_letter = [](char letter, char capital) { return (letter & ~0x20) == capital; };
    if (std::search(sql.begin(), sql.end(), keyword.begin(), keyword.end(), same_letter) == sql.end()) {
        return found;
    }
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        if (!is_keyword(token, keyword)) continue;
        // After a column that is called `settings`, no assignment follows.
        SqlTokens ahead = tokens;
        ahead.next();
        if (ahead.accept("=")) read_assignments(tokens, found.settings);
    }
    return found;
}

} // namespace chn
