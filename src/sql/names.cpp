#include "sql/names.hpp"

namespace chn {
namespace {

// Takes a name in quotes, or all up to the next dot.
std::string take_name_part(std::string_view &text) {
    const bool is_quoted = text.starts_with('`') || text.starts_with('"');
    const std::string_view part = is_quoted ? SqlTokens(text).next() : text.substr(0, text.find('.'));
    text.remove_prefix(part.size());
    return is_quoted ? unquoted(part) : std::string(part);
}

} // namespace

TableName split_table_name(std::string_view text) {
    // A backtick that opens no name belongs to one.
    const size_t backtick = text.find('`');
    if (backtick != std::string_view::npos && backtick != 0 && text[backtick - 1] != '.' &&
        !text.starts_with('"'))
        return {{}, std::string(text)};
    std::string_view rest = text;
    std::string first = take_name_part(rest);
    if (rest.empty()) return {{}, std::move(first)};
    if (!first.empty() && rest.starts_with('.')) {
        rest.remove_prefix(1);
        std::string second = take_name_part(rest);
        if (rest.empty() && !second.empty()) return {std::move(first), std::move(second)};
    }
    return {{}, std::string(text)};
}

std::optional<std::vector<std::string>> plain_names(std::string_view list) {
    std::vector<std::string> names;
    SqlTokens tokens(list);
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
        const TokenKind kind = kind_of_token(token);
        if (names.empty() || token == ",") names.emplace_back();
        if (kind == TokenKind::quoted_name || kind == TokenKind::word || token == ".") {
            names.back() += unquoted(token);
        } else if (token != ",") {
            return std::nullopt;
        }
    }
    if (!names.empty() && names.back().empty()) names.pop_back();
    return names;
}

void skip_name(SqlTokens &tokens) {
    std::string_view token = tokens.next();
    if (token != "{") return;
    while (!token.empty() && token != "}") token = tokens.next();
}

} // namespace chn
