#include "display.hpp"

#include "platform.hpp"

#include <cstdio>

namespace cli {
namespace {

// These have a width of 0, but move the text around them.
bool moves_text(char32_t character) {
    return character == 0x061C || character == 0x200E || character == 0x200F ||
           (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

void append_escape(Shown &shown, const char *pattern, unsigned value) {
    char escape[16];
    const auto size = static_cast<size_t>(std::snprintf(escape, sizeof escape, pattern, value));
    shown.text.append(escape, size);
    shown.width += size;
}

void append_byte(Shown &shown, unsigned char byte) {
    switch (byte) {
    case '\0': return append_escape(shown, "\\%c", '0');
    case '\t': return append_escape(shown, "\\%c", 't');
    case '\n': return append_escape(shown, "\\%c", 'n');
    case '\r': return append_escape(shown, "\\%c", 'r');
    default:
        if (byte < ' ' || byte > '~') return append_escape(shown, "\\x%02X", byte);
        shown.text += static_cast<char>(byte);
        shown.width++;
    }
}

// Returns the size of the character that `text` starts with, or 0 if that is not well formed.
size_t append_multibyte(Shown &shown, std::string_view text) {
    const std::optional<Character> character = first_character(text);
    if (!character) return 0;
    if (!character->width || moves_text(character->code)) {
        append_escape(shown, "\\u{%X}", character->code);
    } else {
        shown.text.append(text.substr(0, character->size));
        shown.width += *character->width;
    }
    return character->size;
}

} // namespace

Shown show(std::string_view text) {
    Shown shown;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text[0]);
        const size_t size = byte < 0x80 ? 0 : append_multibyte(shown, text);
        if (size == 0) append_byte(shown, byte);
        text.remove_prefix(size == 0 ? 1 : size);
    }
    return shown;
}

} // namespace cli
