#pragma once

// Numbers, addresses and strings as the server writes them, in values and in the parameters of types alike.
// Each put_ function writes at most max_literal_size bytes and returns their end.

#include "types/wide_int.hpp"

#include <string>

namespace chn {

inline constexpr size_t max_literal_size = 96;
inline constexpr uint32_t max_decimal_precision = 76;

char *put_float(char *to, double value);
char *put_float(char *to, float value);

// A count of 10^-scale, with no trailing zeros after the point. The scale is at most max_decimal_precision.
char *put_scaled(char *to, WideInt value, uint32_t scale);

// Each takes the bytes of a column's value.
char *put_uuid(char *to, const uint8_t *value);
char *put_ipv4(char *to, const uint8_t *value);
char *put_ipv6(char *to, const uint8_t *value);

// The letter that stands for `byte` after a backslash, or 0 if it is written as it is.
constexpr char escape_letter(char byte, char quote) {
    switch (byte) {
    case '\0': return '0';
    case '\b': return 'b';
    case '\t': return 't';
    case '\n': return 'n';
    case '\f': return 'f';
    case '\r': return 'r';
    default: return byte == '\\' || byte == quote ? byte : '\0';
    }
}

void append_quoted(std::string &out, std::string_view text, char quote = '\'');
std::string sql_quoted(std::string_view text, char quote);

} // namespace chn
