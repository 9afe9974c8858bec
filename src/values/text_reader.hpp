#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace chn {

inline std::string_view without_spaces_around(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

// Takes the fields of a short text in turn. A field that is amiss spoils the whole, which is asked at the
// end.
class TextReader {
public:
    explicit TextReader(std::string_view text) : rest_(text) {}

    std::string_view rest() const { return rest_; }
    bool is_whole() const { return is_sound_ && rest_.empty(); }
    void require(bool condition) { is_sound_ = is_sound_ && condition; }

    bool take(char letter) { return take({&letter, 1}); }
    bool take(std::string_view text) {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }
    void expect(char letter) { require(take(letter)); }

    // How many decimal digits come next.
    size_t digit_count() const {
        size_t count = 0;
        while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') count++;
        return count;
    }

    uint64_t digits(size_t fewest, size_t most, uint64_t largest, int base = 10) {
        const std::string_view field = rest_.substr(0, most);
        uint64_t value = 0;
        const auto parsed = std::from_chars(field.begin(), field.end(), value, base);
        const auto size = static_cast<size_t>(parsed.ptr - field.begin());
        require(size >= fewest && parsed.ec == std::errc{} && value <= largest);
        rest_.remove_prefix(size);
        return std::min(value, largest);
    }

private:
    std::string_view rest_;
    bool is_sound_ = true;
};

} // namespace chn
