#pragma once

#include "sql/sql_scan.hpp"

#include <algorithm>

namespace chn {

// Splits SQL into words, quoted texts and single signs. What is in brackets comes as its opening bracket.
class SqlTokens {
public:
    explicit SqlTokens(std::string_view sql) : rest_(sql) {}

    static bool is_quote(char letter) { return letter == '\'' || letter == '"' || letter == '`'; }

    static bool is_word_letter(char letter) {
        const int lower = letter | 0x20;
        return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
    }

    // What follows the last token.
    std::string_view rest() const { return rest_; }

    // Empty at the end of the statement.
    std::string_view next() {
        const std::string_view token = next_at_any_depth();
        if (token == ";") rest_ = {};
        if (token == "(") skip_brackets();
        return token == ";" ? std::string_view() : token;
    }

    std::string_view peek() const { return SqlTokens(*this).next(); }

    bool accept(std::string_view keyword) {
        SqlTokens ahead = *this;
        if (!is_keyword(ahead.next_at_any_depth(), keyword)) return false;
        *this = ahead;
        return true;
    }

    std::string_view next_at_any_depth() {
        skip_blanks();
        if (rest_.empty()) return {};
        if (is_quote(rest_[0])) return take(quoted_size());
        if (rest_[0] == '$') return take(heredoc_size());
        return take(std::max<size_t>(word_size(0), 1));
    }

private:
    std::string_view take(size_t size) {
        const std::string_view token = rest_.substr(0, size);
        rest_.remove_prefix(token.size());
        return token;
    }

    void skip_brackets() {
        for (size_t depth = 1; depth != 0 && !rest_.empty();) {
            const std::string_view token = next_at_any_depth();
            if (token == "(") depth++;
            if (token == ")") depth--;
        }
    }

    void skip_block_comment() {
        size_t depth = 0;
        do {
            const bool opens = rest_.starts_with("/*");
            const bool closes = rest_.starts_with("*/");
            if (opens) depth++;
            if (closes) depth--;
            take(opens || closes ? 2 : 1);
        } while (depth != 0 && !rest_.empty());
    }

    // Bytes outside ASCII count as blank: outside quotes, only Unicode spaces and a BOM matter here.
    void skip_blanks() {
        while (!rest_.empty()) {
            const auto lead = static_cast<unsigned char>(rest_[0]);
            if (lead <= ' ' || lead >= 0x80) {
                take(1);
            } else if (lead == '#' || rest_.starts_with("--") || rest_.starts_with("//")) {
                take(rest_.find('\n'));
            } else if (rest_.starts_with("/*")) {
                skip_block_comment();
            } else {
                return;
            }
        }
    }

    size_t quoted_size() const {
        size_t size = 1;
        while (size < rest_.size() && rest_[size] != rest_[0]) size += rest_[size] == '\\' ? 2 : 1;
        return size + 1;
    }

    size_t word_size(size_t start) const {
        return static_cast<size_t>(std::find_if_not(rest_.begin() + start, rest_.end(), is_word_letter) -
                                   rest_.begin());
    }

    // $tag$ ... $tag$, or else the dollar sign alone.
    size_t heredoc_size() {
        const size_t tag_end = word_size(1);
        if (!heredocs_close_ || tag_end == rest_.size() || rest_[tag_end] != '$') return 1;
        const std::string_view tag = rest_.substr(0, tag_end + 1);
        const size_t close = rest_.find(tag, tag.size());
        // Searching to the end only once keeps the scan linear.
        heredocs_close_ = close != std::string_view::npos;
        return heredocs_close_ ? close + tag.size() : 1;
    }

    std::string_view rest_;
    bool heredocs_close_ = true;
};

} // namespace chn
