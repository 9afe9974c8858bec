#include "protocol/sql_scan.hpp"

#include "protocol/sql_tokens.hpp"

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

bool has_inline_rows(std::string_view sql) {
    // Both words can be names too, so it is the last of them that counts.
    SqlTokens tokens(sql);
    bool followed = false;
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        const bool is_format = is_keyword(token, "FORMAT");
        if (!is_format && !is_keyword(token, "VALUES")) continue;
        if (is_format && !is_keyword(tokens.peek(), "FORMAT")) tokens.next();
        const std::string_view after = tokens.peek();
        followed = !after.empty() && !is_keyword(after, "SETTINGS");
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
