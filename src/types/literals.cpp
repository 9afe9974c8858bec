#include "types/literals.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace chn {
namespace {

char *put_text(char *to, std::string_view text) {
    return std::copy(text.begin(), text.end(), to);
}

// Lays out digits that stand for 0.digits times 10^point.
char *put_positional(char *to, std::string_view digits, int point) {
    if (point <= 0) return put_text(std::fill_n(put_text(to, "0."), -point, '0'), digits);
    const auto whole = static_cast<size_t>(point);
    if (whole >= digits.size()) return std::fill_n(put_text(to, digits), whole - digits.size(), '0');
    to = put_text(to, digits.substr(0, whole));
    *to++ = '.';
    return put_text(to, digits.substr(whole));
}

template <class Float>
char *put_shortest(char *to, Float value) {
    constexpr int lowest_positional_exponent = -6;
    constexpr int highest_positional_exponent = 20;
    constexpr auto exact_integers = static_cast<Float>(uint64_t{1} << std::numeric_limits<Float>::digits);
    constexpr size_t room = 32;

    if (std::isnan(value)) return put_text(to, "nan");
    if (std::signbit(value)) *to++ = '-';
    value = std::abs(value);
    if (std::isinf(value)) return put_text(to, "inf");
    if (value < exact_integers) {
        const auto whole = static_cast<int64_t>(value);
        if (static_cast<Float>(whole) == value) return std::to_chars(to, to + room, whole).ptr;
    }

    // d[.ddd]e+dd
    char text[room];
    const char *end = std::to_chars(text, text + room, value, std::chars_format::scientific).ptr;
    const char *mark = end[-4] == 'e' ? end - 4 : end - 5;
    int exponent = 0;
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
    if (exponent < lowest_positional_exponent || exponent > highest_positional_exponent) {
        to = put_text(to, {text, mark + 1});
        return std::to_chars(to, to + room, exponent).ptr;
    }
    if (mark == text + 1) return put_positional(to, {text, mark}, exponent + 1);
    text[1] = text[0];
    return put_positional(to, {text + 1, mark}, exponent + 1);
}

// Writes backwards from `end`, and returns the first digit.
char *put_magnitude_before(char *end, WideInt value) {
    constexpr uint32_t limb_digits = 19;
    while (!value.fits_one_limb()) {
        uint64_t part = value.divide(power_of_ten(limb_digits));
        for (uint32_t i = 0; i < limb_digits; i++, part /= 10) *--end = static_cast<char>('0' + part % 10);
    }
    for (uint64_t rest = value.limbs[0]; rest != 0; rest /= 10) *--end = static_cast<char>('0' + rest % 10);
    return end;
}

char *put_dotted(char *to, uint32_t address) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        to = std::to_chars(to, to + 3, address >> shift & 0xFF).ptr;
        if (shift != 0) *to++ = '.';
    }
    return to;
}

} // namespace

char *put_float(char *to, double value) {
    return put_shortest(to, value);
}

char *put_float(char *to, float value) {
    return put_shortest(to, value);
}

char *put_scaled(char *to, WideInt value, uint32_t scale) {
    if (value.is_zero()) return put_text(to, "0");
    if (value.negative) *to++ = '-';
    char text[max_literal_size];
    char *end = text + sizeof text;
    const char *first = put_magnitude_before(end, value);
    const int point = static_cast<int>(end - first) - static_cast<int>(scale);
    while (end[-1] == '0') end--;
    return put_positional(to, {first, end}, point);
}

char *put_uuid(char *to, const uint8_t *value) {
    constexpr std::string_view hex = "0123456789abcdef";
    for (size_t i = 0; i < 16; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) *to++ = '-';
        const uint8_t byte = value[i ^ 7]; // each half is little-endian
        *to++ = hex[byte >> 4];
        *to++ = hex[byte & 15];
    }
    return to;
}

char *put_ipv4(char *to, const uint8_t *value) {
    return put_dotted(to, load<uint32_t>(value));
}

char *put_ipv6(char *to, const uint8_t *value) {
    std::array<uint32_t, 8> groups{};
    // The first of the longest runs of two or more zero groups.
    size_t gap = groups.size();
    size_t gap_size = 1;
    for (size_t i = 0, run = 0; i < groups.size(); i++) {
        groups[i] = static_cast<uint32_t>(value[2 * i] << 8 | value[2 * i + 1]);
        run = groups[i] == 0 ? run + 1 : 0;
        if (run > gap_size) {
            gap = i + 1 - run;
            gap_size = run;
        }
    }
    if (gap == 0 && (gap_size == 6 || (gap_size == 5 && groups[5] == 0xFFFF))) {
        return put_dotted(put_text(to, gap_size == 6 ? "::" : "::ffff:"), groups[6] << 16 | groups[7]);
    }
    for (size_t i = 0; i < groups.size(); i++) {
        if (i == gap) {
            to = put_text(to, "::");
            i += gap_size - 1;
            continue;
        }
        if (i != 0 && i != gap + gap_size) *to++ = ':';
        to = std::to_chars(to, to + 4, groups[i], 16).ptr;
    }
    return to;
}

void append_quoted(std::string &out, std::string_view text, char quote) {
    out += quote;
    for (const char byte : text) {
        const char letter = escape_letter(byte, quote);
        if (letter != '\0') out += '\\';
        out += letter != '\0' ? letter : byte;
    }
    out += quote;
}

std::string sql_quoted(std::string_view text, char quote) {
    std::string sql;
    append_quoted(sql, text, quote);
    return sql;
}

} // namespace chn
