#pragma once

#include <string>
#include <string_view>

namespace cli {

// Text that cannot act on a terminal, and the columns that it takes there.
struct Shown {
    std::string text;
    size_t width = 0;
};

// Escapes control characters, marks that change the direction of text, and bytes that are not UTF-8.
Shown show(std::string_view text);

} // namespace cli
