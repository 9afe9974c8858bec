#pragma once

// The kinds of value that options take, from text and back.
//
// A parser's error completes the sentence "the option X ...". It never repeats the text, which may be part
// of a password that landed in the wrong place.

#include "base/error.hpp"
#include "base/revision.hpp"
#include "os/host.hpp"

#include <limits>
#include <span>

namespace chn {

// `Unit` is the milliseconds in a number that comes with no unit of its own.
template <int64_t Unit>
struct TimeSpan {
    int64_t ms = 0;
};
using Seconds = TimeSpan<1000>;
using Milliseconds = TimeSpan<1>;

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
// Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);
// 0 to 15, or -1.
int hex_digit_value(char letter);

bool parse_switch(std::string_view text);
int64_t parse_integer(std::string_view text, int64_t least, int64_t most);
// A number of `unit`s, or numbers with units of their own, such as 1m30s. Gives milliseconds.
int64_t parse_duration(std::string_view text, int64_t unit);
size_t parse_choice(std::string_view text, std::span<const std::string_view> names);
std::vector<Host> parse_hosts(std::string_view text);

std::string duration_text(int64_t ms, int64_t unit);

inline void parse_value(std::string_view text, std::string &value) {
    value = text;
}
inline void parse_value(std::string_view text, bool &value) {
    value = parse_switch(text);
}
template <std::integral Number>
void parse_value(std::string_view text, Number &value) {
    constexpr int64_t most = sizeof(Number) == 8 ? INT64_MAX : std::numeric_limits<Number>::max();
    value = static_cast<Number>(parse_integer(text, 0, most));
}
template <int64_t Unit>
void parse_value(std::string_view text, TimeSpan<Unit> &value) {
    value.ms = parse_duration(text, Unit);
}
inline void parse_value(std::string_view text, std::vector<Host> &value) {
    value = parse_hosts(text);
}

inline std::string value_text(const std::string &value) {
    return value;
}
inline std::string value_text(bool value) {
    return value ? "true" : "false";
}
template <std::integral Number>
std::string value_text(Number value) {
    return std::to_string(value);
}
inline std::string value_text(Revision value) {
    return std::to_string(value.number());
}
template <int64_t Unit>
std::string value_text(TimeSpan<Unit> value) {
    return duration_text(value.ms, Unit);
}
std::string value_text(const std::vector<Host> &value);

// Follows pointers to members, outermost first.
template <auto... Path, class Owner>
auto &member_at(Owner &owner) {
    return (owner.*....*Path);
}

// Runs `set`, and puts the option's name in front of a parser's error.
template <class Set>
void naming_option(std::string_view name, Set &&set) {
    try {
        set();
    } catch (Error &error) {
        error.message = concat("the option ", name, ' ', error.message);
        throw;
    }
}

} // namespace chn
