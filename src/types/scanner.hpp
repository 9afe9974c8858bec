#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chn {

// The tokens of a type string. Every call first passes over spaces and comments.
class TypeScanner {
public:
    explicit TypeScanner(std::string_view text) : text_(text) {}

    size_t position();
    void rewind(size_t position) { at_ = position; }
    std::string_view text_from(size_t position) const { return text_.substr(position, at_ - position); }

    bool at_end() { return position() == text_.size(); }
    // The next byte, or NUL at the end.
    char peek() { return at_end() ? '\0' : text_[at_]; }
    bool at_name();

    bool take(std::string_view symbol);
    void expect(std::string_view symbol);
    // Takes this word, in any case.
    bool take_word(std::string_view expected);

    // Empty if no word is next.
    std::string_view word();
    // A word, or text in backticks or double quotes.
    std::string name();
    std::string string_literal();
    // All the rest, with the escapes of a string but no quotes.
    std::string escaped_text();
    // The characters of a number that has no sign, unchecked.
    std::string_view number();
    uint64_t unsigned_number();

    // Calls `item` for each one of a list, up to and including `closer`.
    template <class Item>
    void items_until(std::string_view closer, Item &&item) {
        while (!take(closer)) {
            item();
            if (!take(",")) return expect(closer);
        }
    }

    [[noreturn]] void fail_expected(std::string_view what);

private:
    std::string unquote();
    void unescape(std::string &out);

    std::string_view text_;
    size_t at_ = 0;
};

// Decimal, or hexadecimal after 0x. Returns false for other text, and on overflow.
bool parse_unsigned(std::string_view text, uint64_t &value);

} // namespace chn
