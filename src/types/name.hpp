#pragma once

#include "types/type.hpp"

#include <string_view>

namespace chn {

// Orders types by their names, at a cost that follows the shorter one.
int compare_names(const Type &left, const Type &right);

constexpr bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

constexpr bool is_word_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_digit(letter) ||
           letter == '_';
}

bool is_identifier(std::string_view text);

// Equality that ignores the case of ASCII letters.
bool same_word(std::string_view left, std::string_view right);

// Whether 26.9 puts this name in backticks although 26.7 does not.
bool is_newer_keyword(std::string_view name);

} // namespace chn
