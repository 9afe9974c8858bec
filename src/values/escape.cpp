#include "values/escape.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"

namespace chn {
namespace {

using EscapeTable = std::array<char, 256>;

constexpr EscapeTable tsv_escapes = [] {
    EscapeTable letters{};
    for (size_t byte = 0; byte < letters.size(); byte++)
        letters[byte] = escape_letter(static_cast<char>(byte), '\'');
    return letters;
}();

constexpr uint8_t line_separator_lead = 0xE2;

constexpr EscapeTable json_escapes = [] {
    EscapeTable letters{};
    for (size_t byte = 0; byte < ' '; byte++) letters[byte] = 'u';
    for (const char byte : {'\b', '\f', '\n', '\r', '\t', '"', '\\'})
        letters[static_cast<uint8_t>(byte)] = escape_letter(byte, '"');
    letters['/'] = '/';
    letters[line_separator_lead] = 'u';
    return letters;
}();

// Copies the bytes before the first that `table` marks. Returns whether there is one.
bool copy_plain_run(Buffer &out, std::string_view &text, const EscapeTable &table) {
    constexpr size_t group = 8; // looked up with no branch between them
    size_t size = 0;
    for (; size + group <= text.size(); size += group) {
        int marks = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < group; i++) marks |= table[static_cast<uint8_t>(text[size + i])];
        if (marks != 0) break;
    }
    while (size < text.size() && table[static_cast<uint8_t>(text[size])] == '\0') size++;
    out.append(as_bytes(text.substr(0, size)));
    text.remove_prefix(size);
    return !text.empty();
}

} // namespace

void append_escaped(Buffer &out, std::string_view text) {
    for (; copy_plain_run(out, text, tsv_escapes); text.remove_prefix(1)) {
        out.push(std::array{'\\', tsv_escapes[static_cast<uint8_t>(text[0])]});
    }
}

void append_json_escaped(Buffer &out, std::string_view text) {
    for (; copy_plain_run(out, text, json_escapes); text.remove_prefix(1)) {
        const auto byte = static_cast<uint8_t>(text[0]);
        if (json_escapes[byte] != 'u') {
            out.push(std::array{'\\', json_escapes[byte]});
        } else if (byte != line_separator_lead) {
            out.append(as_bytes("\\u00" + hex_byte(byte).substr(2)));
        } else if (text.starts_with("\xE2\x80\xA8") || text.starts_with("\xE2\x80\xA9")) {
            // JavaScript takes these two for line ends.
            out.append(as_bytes(text[2] == '\xA8' ? "\\u2028" : "\\u2029"));
            text.remove_prefix(2);
        } else {
            out.push(byte);
        }
    }
}

} // namespace chn
