#include "base/utf8.hpp"

#include "base/bytes.hpp"

namespace chn {

size_t utf8_sequence_size(std::string_view text) {
    if (text.empty()) return 0;
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return 1;
    if (lead < 0xC2 || lead > 0xF4) return 0;
    const size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (text.size() < size) return 0;

    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < size; i++) {
        const auto byte = static_cast<uint8_t>(text[i]);
        if (byte < low || byte > high) return 0;
        low = 0x80;
        high = 0xBF;
    }
    return size;
}

size_t ascii_prefix_size(std::string_view text) {
    constexpr uint64_t high_bits = 0x8080808080808080;
    const auto word = [text](size_t at) { return load<uint64_t>(text.data() + at); };
    size_t at = 0;
    while (at + 32 <= text.size() &&
           ((word(at) | word(at + 8) | word(at + 16) | word(at + 24)) & high_bits) == 0) {
        at += 32;
    }
    while (at < text.size() && static_cast<uint8_t>(text[at]) < 0x80) at++;
    return at;
}

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        const bool ascii = static_cast<uint8_t>(text[0]) < 0x80;
        const size_t size = ascii ? ascii_prefix_size(text) : utf8_sequence_size(text);
        if (size == 0) return false;
        text.remove_prefix(size);
    }
    return true;
}

} // namespace chn
