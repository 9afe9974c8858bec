#pragma once

// Most names, keys and labels have 4 to 16 bytes. Four overlapping words cover any such size, which saves
// the call to memcpy or memcmp, and their branches on the size.

#include "base/bytes.hpp"

namespace chn {

inline bool is_short_text(size_t size) {
    return size >= 4 && size <= 16;
}

struct ShortText {
    explicit ShortText(std::string_view text)
        : inward(text.size() / 8 * 4), first(load<uint32_t>(text.data())),
          second(load<uint32_t>(&text[inward])), third(load<uint32_t>(&text[text.size() - 4 - inward])),
          last(load<uint32_t>(&text[text.size() - 4])) {}
    bool operator==(const ShortText &) const = default;

    size_t inward;
    uint32_t first, second, third, last;
};

[[gnu::always_inline]] inline void copy_text(uint8_t *to, std::string_view text) {
    if (!is_short_text(text.size())) return copy_bytes(to, text.data(), text.size());
    const ShortText words(text);
    store(to, words.first);
    store(to + words.inward, words.second);
    store(to + text.size() - 4 - words.inward, words.third);
    store(to + text.size() - 4, words.last);
}

[[gnu::always_inline]] inline bool same_text(std::string_view left, std::string_view right) {
    if (left.size() != right.size()) return false;
    if (left.size() < 4) {
        return left.empty() || (left.front() == right.front() && left.back() == right.back() &&
                                left[left.size() / 2] == right[left.size() / 2]);
    }
    return is_short_text(left.size()) ? ShortText(left) == ShortText(right) : left == right;
}

} // namespace chn
