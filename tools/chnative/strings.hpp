#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace cli {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return lower;
}

inline std::string_view trimmed(std::string_view text, std::string_view blanks = " \t") {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// For a message, which a long text would drown.
inline std::string excerpt(std::string_view text) {
    constexpr size_t longest = 80;
    return std::string("'").append(text.substr(0, longest)).append(text.size() > longest ? "...'" : "'");
}

} // namespace cli
