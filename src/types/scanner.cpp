#include "types/scanner.hpp"

#include "base/error.hpp"
#include "types/name.hpp"

#include <algorithm>
#include <charconv>

namespace chn {
namespace {

bool parse_digits(std::string_view text, int base, uint64_t &value) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc() && end == text.data() + text.size();
}

// The bytes of the space or comment that `text` starts with.
size_t blank_size(std::string_view text) {
    if (text.empty() || is_word_letter(text[0])) return 0;
    if (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r')) return 1;
    if (text.starts_with("\xC2\xA0")) return 2;     // a no-break space, as pasted from a web page
    if (text.starts_with("\xEF\xBB\xBF")) return 3; // a byte order mark
    if (text.starts_with("--")) return std::min(text.find('\n'), text.size());
    if (text.starts_with("/*")) {
        const size_t end = text.find("*/", 2);
        if (end == std::string_view::npos) fail(CHN_ERR_TYPE, "a comment is not closed");
        return end + 2;
    }
    return 0;
}

} // namespace

bool parse_unsigned(std::string_view text, uint64_t &value) {
    if (same_word(text.substr(0, 2), "0x")) return parse_digits(text.substr(2), 16, value);
    return parse_digits(text, 10, value);
}

size_t TypeScanner::position() {
    while (const size_t size = blank_size(text_.substr(at_))) at_ += size;
    return at_;
}

bool TypeScanner::at_name() {
    const char next = peek();
    return next == '`' || next == '"' || is_word_letter(next);
}

bool TypeScanner::take(std::string_view symbol) {
    if (!text_.substr(position()).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
}

void TypeScanner::expect(std::string_view symbol) {
    if (!take(symbol)) fail_expected(in_quotes(symbol));
}

bool TypeScanner::take_word(std::string_view expected) {
    const size_t start = position();
    if (same_word(word(), expected)) return true;
    at_ = start;
    return false;
}

std::string_view TypeScanner::word() {
    const size_t start = position();
    while (at_ < text_.size() && (is_word_letter(text_[at_]) || text_[at_] == '$')) at_++;
    return text_from(start);
}

std::string TypeScanner::name() {
    if (!at_name()) fail_expected("a name");
    return is_word_letter(peek()) ? std::string(word()) : unquote();
}

std::string TypeScanner::string_literal() {
    if (peek() != '\'') fail_expected("text in single quotes");
    return unquote();
}

std::string TypeScanner::escaped_text() {
    std::string out;
    while (at_ < text_.size()) {
        const char byte = text_[at_++];
        if (byte == '\\' && at_ < text_.size()) {
            unescape(out);
        } else {
            out += byte;
        }
    }
    return out;
}

std::string_view TypeScanner::number() {
    const size_t start = position();
    for (; at_ < text_.size(); at_++) {
        const char next = text_[at_];
        const bool exponent_sign =
            (next == '-' || next == '+') && at_ > start && same_word(text_.substr(at_ - 1, 1), "e");
        if (!is_word_letter(next) && next != '.' && !exponent_sign) break;
    }
    return text_from(start);
}

uint64_t TypeScanner::unsigned_number() {
    const size_t start = position();
    uint64_t value = 0;
    if (parse_unsigned(number(), value)) return value;
    at_ = start;
    fail_expected("a whole number");
}

void TypeScanner::fail_expected(std::string_view what) {
    if (at_end()) fail(CHN_ERR_TYPE, "expected ", what, " at its end");
    fail(CHN_ERR_TYPE, "expected ", what, " at byte ", at_ + 1, ", before ",
         in_quotes(text_.substr(at_, 20)));
}

std::string TypeScanner::unquote() {
    const size_t start = at_;
    const char quote = text_[at_++];
    std::string out;
    while (at_ < text_.size()) {
        const char byte = text_[at_++];
        if (byte == '\\' && at_ < text_.size()) {
            unescape(out);
        } else if (byte != quote) {
            out += byte;
        } else if (at_ < text_.size() && text_[at_] == quote) {
            out += text_[at_++];
        } else {
            return out;
        }
    }
    fail(CHN_ERR_TYPE, "the quote at byte ", start + 1, " is not closed");
}

void TypeScanner::unescape(std::string &out) {
    constexpr std::string_view letters = "0abefnrtv";
    constexpr std::string_view meanings{"\0\a\b\x1B\f\n\r\t\v", letters.size()};
    constexpr std::string_view themselves = "\\'\"`/=";

    const char letter = text_[at_++];
    if (letter == 'x') {
        uint64_t byte = 0;
        if (text_.size() - at_ < 2 || !parse_digits(text_.substr(at_, 2), 16, byte))
            fail_expected("two hex digits");
        at_ += 2;
        out += static_cast<char>(byte);
    } else if (const size_t index = letters.find(letter); index != std::string_view::npos) {
        out += meanings[index];
    } else if (letter != 'N') {
        // The server keeps the backslash of an escape that it does not know, for the sake of regexps.
        if (themselves.find(letter) == std::string_view::npos && static_cast<uint8_t>(letter) >= ' ')
            out += '\\';
        out += letter;
    }
}

} // namespace chn
