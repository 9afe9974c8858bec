#include "sql/tokens.hpp"

#include "base/error.hpp"
#include "types/name.hpp"
#include "types/scanner.hpp"

#include <algorithm>
#include <unordered_map>

namespace chn {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// The server takes the quotes of a word processor too, with no escapes inside.
constexpr std::string_view opening_single = "‘";
constexpr std::string_view closing_single = "’";
constexpr std::string_view opening_double = "“";
constexpr std::string_view closing_double = "”";

bool is_plain_quote(char letter) {
    return letter == '\'' || letter == '"' || letter == '`';
}

// The bytes of the space that `text` starts with, if it does. The server counts a byte order mark and the
// invisible characters of Unicode as spaces.
size_t space_size(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return lead == ' ' || (lead >= '\t' && lead <= '\r') ? 1 : 0;
    if (text.starts_with("\u0085") || text.starts_with("\u00A0")) return 2;
    const std::string_view letter = text.substr(0, 3);
    if (letter.size() == 3 && letter >= "\u2000" && letter <= "\u200D") return 3;
    constexpr std::string_view others[] = {"\u180E", "\u2028", "\u2029", "\u202F",
                                           "\u205F", "\u2060", "\u3000", "\uFEFF"};
    return std::ranges::count(others, letter) != 0 ? 3 : 0;
}

bool starts_line_comment(std::string_view text) {
    return text.starts_with("--") || text.starts_with("//") || text.starts_with("# ") ||
           text.starts_with("#!");
}

// The $tag$ that `text` starts with; empty if there is none.
std::string_view heredoc_tag(std::string_view text) {
    if (!text.starts_with('$')) return {};
    const auto *end = std::find_if_not(text.begin() + 1, text.end(), is_word_letter);
    return end != text.end() && *end == '$' ? text_between(text.data(), end + 1) : std::string_view();
}

size_t word_size(std::string_view text) {
    return static_cast<size_t>(
        std::ranges::find_if_not(text, [](char letter) { return is_word_letter(letter) || letter == '$'; }) -
        text.begin());
}

size_t symbol_size(std::string_view text) {
    constexpr std::string_view long_symbols[] = {"<=>", "<=", ">=", "<>", "!=", "==", "->", "::", "||", "@@"};
    const auto *found = std::ranges::find_if(
        long_symbols, [text](std::string_view symbol) { return text.starts_with(symbol); });
    return found != std::end(long_symbols) ? found->size() : 1;
}

size_t size_through(std::string_view text, std::string_view closer, size_t from) {
    const size_t place = text.find(closer, from);
    return place == nowhere ? text.size() : place + closer.size();
}

bool is_heredoc(std::string_view token) {
    const std::string_view tag = heredoc_tag(token);
    return !tag.empty() && token.size() >= 2 * tag.size() && token.ends_with(tag);
}

} // namespace

TokenKind kind_of_token(std::string_view token) {
    if (token.empty()) return TokenKind::end;
    if (token[0] == '\'' || token.starts_with(opening_single) || is_heredoc(token)) return TokenKind::string;
    if (is_plain_quote(token[0]) || token.starts_with(opening_double)) return TokenKind::quoted_name;
    return word_size(token) != 0 ? TokenKind::word : TokenKind::symbol;
}

std::string unquoted(std::string_view token) try {
    const TokenKind kind = kind_of_token(token);
    if (kind != TokenKind::string && kind != TokenKind::quoted_name) return std::string(token);
    if (is_plain_quote(token[0]))
        return kind == TokenKind::string ? TypeScanner(token).string_literal() : TypeScanner(token).name();
    const size_t edge = token[0] == '$' ? heredoc_tag(token).size() : opening_single.size();
    return std::string(token.substr(edge, token.size() - std::min(2 * edge, token.size())));
} catch (const Error &) {
    // It is for the server to say what is wrong with it.
    return std::string(token);
}

bool is_keyword(std::string_view word, std::string_view keyword) {
    return word.size() == keyword.size() && same_word(word, keyword);
}

bool is_any_keyword(std::string_view word, std::initializer_list<std::string_view> keywords) {
    return std::ranges::any_of(keywords,
                               [word](std::string_view keyword) { return is_keyword(word, keyword); });
}

// A tag opens a heredoc only if it comes again. Knowing where each comes last spares a search for every one.
struct SqlTokens::Heredocs {
    std::string_view sql;
    std::unordered_map<std::string_view, const char *> last_places{};

    const char *last_place(std::string_view tag) {
        if (last_places.empty()) {
            for (size_t at = sql.find('$'); at != nowhere; at = sql.find('$', at + 1)) {
                last_places[heredoc_tag(sql.substr(at))] = sql.data() + at;
            }
        }
        return last_places.at(tag);
    }
};

SqlTokens::SqlTokens(std::string_view sql) : rest_(sql) {
    if (sql.find('$') != nowhere) heredocs_ = std::make_shared<Heredocs>(Heredocs{sql});
}

std::string_view SqlTokens::take(size_t size) {
    const std::string_view token = rest_.substr(0, size);
    rest_.remove_prefix(token.size());
    return token;
}

void SqlTokens::skip_block_comment() {
    size_t depth = 0;
    do {
        const bool opens = rest_.starts_with("/*");
        const bool closes = rest_.starts_with("*/");
        if (opens) depth++;
        if (closes) depth--;
        take(opens || closes ? 2 : 1);
    } while (depth != 0 && !rest_.empty());
}

void SqlTokens::skip_blanks() {
    while (!rest_.empty() && !is_word_letter(rest_[0])) {
        if (const size_t size = space_size(rest_)) {
            take(size);
        } else if (starts_line_comment(rest_)) {
            take(rest_.find('\n'));
        } else if (rest_.starts_with("/*")) {
            skip_block_comment();
        } else {
            return;
        }
    }
}

size_t SqlTokens::quoted_size() const {
    const char quote = rest_[0];
    for (size_t at = 1; at < rest_.size(); at++) {
        const bool is_doubled = rest_[at] == quote && at + 1 < rest_.size() && rest_[at + 1] == quote;
        if (rest_[at] == '\\' || is_doubled) {
            at++;
        } else if (rest_[at] == quote) {
            return at + 1;
        }
    }
    return rest_.size();
}

// 0 if no heredoc starts here.
size_t SqlTokens::heredoc_size() const {
    const std::string_view tag = heredoc_tag(rest_);
    return !tag.empty() && heredocs_->last_place(tag) >= end_of(tag) ? size_through(rest_, tag, tag.size())
                                                                     : 0;
}

std::string_view SqlTokens::next_at_any_depth() {
    skip_blanks();
    if (rest_.empty()) return rest_;
    if (const size_t size = heredoc_size()) return take(size);
    if (const size_t size = word_size(rest_)) return take(size);
    if (is_plain_quote(rest_[0])) return take(quoted_size());
    if (rest_.starts_with(opening_single)) return take(size_through(rest_, closing_single, 0));
    if (rest_.starts_with(opening_double)) return take(size_through(rest_, closing_double, 0));
    return take(symbol_size(rest_));
}

std::string_view SqlTokens::next() {
    const std::string_view token = next_at_any_depth();
    if (token == ";") {
        rest_ = token.substr(0, 0);
        return rest_;
    }
    for (size_t depth = token == "(" ? 1 : 0; depth != 0 && !rest_.empty();) {
        const std::string_view inner = next_at_any_depth();
        if (inner == "(") depth++;
        if (inner == ")") depth--;
        if (inner == ";") rest_ = inner.substr(0, 0);
    }
    return token;
}

std::string_view SqlTokens::peek() const {
    const std::string_view token = peek_at_any_depth();
    return token == ";" ? token.substr(0, 0) : token;
}

bool SqlTokens::accept(std::string_view keyword) {
    const std::string_view token = peek_at_any_depth();
    if (!is_keyword(token, keyword)) return false;
    skip_to(end_of(token));
    return true;
}

} // namespace chn
