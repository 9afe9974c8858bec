#include "client/option_values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace chn {

namespace {

constexpr size_t most_hosts = 1000;
constexpr size_t longest_host_name = 255;
constexpr double longest_duration_ms = 100.0 * 365 * 24 * 3600 * 1000;

// In milliseconds; 0 if there is no such unit.
double unit_length(std::string_view unit) {
    if (unit == "ns") return 1e-6;
    if (unit == "us" || unit == "µs") return 1e-3;
    if (unit == "ms") return 1;
    if (unit == "s") return 1e3;
    if (unit == "m") return 60e3;
    return unit == "h" ? 3600e3 : 0;
}

bool is_host_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') ||
           std::string_view("-._:%").find(letter) != std::string_view::npos;
}

Host parse_host(std::string_view text) {
    std::string_view name = text.substr(0, text.find(':'));
    std::string_view rest = text.substr(name.size());
    if (text.starts_with('[')) {
        const size_t end = text.find(']');
        if (end == std::string_view::npos)
            fail(CHN_ERR_OPTION, "has an IPv6 address with no closing bracket");
        name = text.substr(1, end - 1);
        rest = text.substr(end + 1);
    } else if (std::ranges::count(text, ':') > 1) {
        fail(CHN_ERR_OPTION, "takes host or host:port, and an IPv6 address in brackets, as in [::1]:9000");
    }
    if (text.empty() || name.size() > longest_host_name || !std::ranges::all_of(name, is_host_letter) ||
        (!rest.empty() && rest[0] != ':')) {
        fail(CHN_ERR_OPTION, "has a name that is empty, too long, or has a character that no host name has");
    }

    Host host{name.empty() ? "localhost" : std::string(name), 0};
    if (rest.size() > 1) {
        const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), host.port);
        if (error != std::errc() || end != rest.data() + rest.size() || host.port == 0) {
            fail(CHN_ERR_OPTION, "has a port that is not a number from 1 to 65535");
        }
    }
    return host;
}

} // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view space = " \t\r\n\f\v";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char &letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t start = 0; !text.empty() && start <= text.size(); start += parts.back().size() + 1) {
        parts.push_back(text.substr(start, text.find(separator, start) - start));
    }
    return parts;
}

int hex_digit_value(char letter) {
    int value = -1;
    std::from_chars(&letter, &letter + 1, value, 16);
    return value;
}

bool parse_switch(std::string_view text) {
    const std::string word = lower_case(trimmed(text));
    if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "0" || word == "no" || word == "off") return false;
    fail(CHN_ERR_OPTION, "takes true or false");
}

int64_t parse_integer(std::string_view text, int64_t least, int64_t most) {
    text = trimmed(text);
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
        fail(CHN_ERR_OPTION, "takes a whole number from ", least, " to ", most);
    }
    return value;
}

int64_t parse_duration(std::string_view text, int64_t unit) {
    text = trimmed(text);
    double total = 0;
    std::string_view rest = text;
    do {
        double count = -1;
        const char *end = std::from_chars(rest.data(), rest.data() + rest.size(), count).ptr;
        const auto digits = static_cast<size_t>(end - rest.data());
        rest.remove_prefix(digits);
        const std::string_view suffix = rest.substr(0, rest.find_first_of("0123456789"));
        rest.remove_prefix(suffix.size());
        const double length =
            digits == text.size() ? static_cast<double>(unit) : unit_length(trimmed(suffix));
        total += count * length;
        if (count < 0 || length == 0 || !std::isfinite(total) || total > longest_duration_ms) {
            fail(CHN_ERR_OPTION, "takes a number of ", unit == 1 ? "milliseconds" : "seconds",
                 ", or a time such as 200ms or 1m30s, from 0 to 100 years");
        }
    } while (!rest.empty());
    // A tiny limit must not become 0, which means none.
    return total == 0 ? 0 : std::max<int64_t>(std::llround(total), 1);
}

size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
    const std::string word = lower_case(trimmed(text));
    const auto found = std::ranges::find(names, word);
    if (found != names.end()) return static_cast<size_t>(found - names.begin());
    std::string list;
    for (const std::string_view name : names) list += concat(list.empty() ? "" : ", ", name);
    fail(CHN_ERR_OPTION, "takes one of: ", list);
}

std::vector<Host> parse_hosts(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ',');
    if (parts.empty() || parts.size() > most_hosts) fail(CHN_ERR_OPTION, "takes 1 to ", most_hosts, " hosts");
    std::vector<Host> hosts;
    hosts.reserve(parts.size());
    for (const std::string_view part : parts) hosts.push_back(parse_host(trimmed(part)));
    return hosts;
}

std::string duration_text(int64_t ms, int64_t unit) {
    return ms % unit == 0 ? concat(ms / unit) : concat(ms, "ms");
}

std::string value_text(const std::vector<Host> &value) {
    std::string text;
    for (const Host &host : value) text += concat(text.empty() ? "" : ",", host.text());
    return text;
}

} // namespace chn
