#pragma once

// Cuts SQL into tokens where the server's lexer does. All that the library learns from SQL, it learns through
// this. A whole pass is linear, and a copy is a cheap way to look ahead.

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace chn {

enum class TokenKind : uint8_t {
    end,
    word, // a name, a keyword or a number
    quoted_name,
    string, // in quotes, or a heredoc
    symbol,
};

TokenKind kind_of_token(std::string_view token);

// What a word, a quoted name or a string stands for.
std::string unquoted(std::string_view token);

// Whether `word` is `keyword`, which is in capitals, in any case.
bool is_keyword(std::string_view word, std::string_view keyword);
bool is_any_keyword(std::string_view word, std::initializer_list<std::string_view> keywords);

// Both ends lie in one text.
inline std::string_view text_between(const char *start, const char *end) {
    return {start, static_cast<size_t>(end - start)};
}

inline const char *end_of(std::string_view text) {
    return text.data() + text.size();
}

class SqlTokens {
public:
    explicit SqlTokens(std::string_view sql);

    // What follows the last token.
    std::string_view rest() const { return rest_; }
    // Goes on from a later place in the text.
    void skip_to(const char *place) { rest_ = text_between(place, end_of(rest_)); }

    // Empty at the end of the text. A quote or a comment that is never closed runs to the end.
    std::string_view next_at_any_depth();
    std::string_view peek_at_any_depth() const { return SqlTokens(*this).next_at_any_depth(); }

    // Empty at the end of the statement. What is in round brackets comes as its opening bracket.
    std::string_view next();
    std::string_view peek() const;

    bool accept(std::string_view keyword);

private:
    struct Heredocs;

    std::string_view take(size_t size);
    void skip_blanks();
    void skip_block_comment();
    size_t quoted_size() const;
    size_t heredoc_size() const;

    std::string_view rest_;
    std::shared_ptr<Heredocs> heredocs_; // null if the text has no dollar sign
};

} // namespace chn
