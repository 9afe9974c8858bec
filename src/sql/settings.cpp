#include "sql/settings.hpp"

#include "sql/tokens.hpp"

#include <algorithm>

namespace chn {
namespace {

// name [= value], ...
void read_assignments(SqlTokens &tokens, std::vector<SqlSetting> &settings) {
    do {
        SqlSetting setting{unquoted(tokens.next()), "1"};
        if (tokens.accept("=")) {
            const bool has_sign = tokens.accept("-") || tokens.accept("+");
            const std::string_view value = tokens.next();
            setting.value = unquoted(value);
            setting.is_default = !has_sign && is_keyword(value, "DEFAULT");
            if (value == "{") setting.value.clear();
            // The rest of a fraction, a map or a parameter.
            if (tokens.accept(".")) tokens.next();
            for (std::string_view part = value; value == "{" && !part.empty() && part != "}";) {
                part = tokens.next();
            }
        }
        settings.push_back(std::move(setting));
    } while (tokens.accept(","));
}

} // namespace

bool is_switched_on(std::string_view value) {
    return !value.empty() && value != "0" && !is_keyword(value, "FALSE");
}

SqlSettings find_settings(std::string_view sql) {
    SqlSettings found;
    SqlTokens tokens(sql);
    found.lasting = tokens.accept("SET");
    if (found.lasting && tokens.accept("TIME") && tokens.accept("ZONE")) {
        tokens.accept("=");
        found.settings.push_back({"session_timezone", unquoted(tokens.next())});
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
        ahead.next_at_any_depth();
        if (ahead.accept("=")) read_assignments(tokens, found.settings);
    }
    return found;
}

} // namespace chn
