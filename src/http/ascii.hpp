#pragma once

// Header fields and SQL keywords, whatever the locale.

#include <algorithm>
#include <string>
#include <string_view>

namespace chn::ascii {

inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

inline char lower(char character) {
    return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
}

inline bool is_word(char character) {
    return is_digit(character) || character == '_' || (lower(character) >= 'a' && lower(character) <= 'z');
}

inline bool is_control(char character) {
    return static_cast<unsigned char>(character) < 0x20 || character == 0x7F;
}

inline bool is_identifier(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::all_of(text.begin(), text.end(), is_word);
}

inline bool same_letters(std::string_view left, std::string_view right) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [](char one, char other) { return lower(one) == lower(other); });
}

inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// Removes and returns what comes before the first `separator`, or all of `text`.
inline std::string_view take_until(std::string_view &text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

} // namespace chn::ascii
