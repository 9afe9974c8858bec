#include "base/error.hpp"

#include "base/utf8.hpp"

namespace chn {

std::string hex_byte(uint8_t byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    return {'0', 'x', digits[byte >> 4], digits[byte & 15]};
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto lead = static_cast<uint8_t>(text[0]);
        const size_t size = utf8_sequence_size(text);
        const bool c0_control = (lead < 0x20 && lead != '\n') || lead == 0x7F;
        const bool c1_control = size == 2 && lead == 0xC2 && static_cast<uint8_t>(text[1]) < 0xA0;
        if (size == 0 || c0_control || c1_control) {
            shown += '\\' + hex_byte(lead).substr(1);
            text.remove_prefix(1);
        } else {
            shown += text.substr(0, size);
            text.remove_prefix(size);
        }
    }
    return shown;
}

std::string in_quotes(std::string_view text) {
    constexpr size_t longest = 200;
    std::string shown = "'";
    for (const char letter : printable(text.substr(0, longest))) {
        if (letter == '\n') {
            shown += "\\n";
        } else {
            shown += letter;
        }
    }
    return shown + (text.size() > longest ? "...'" : "'");
}

} // namespace chn
