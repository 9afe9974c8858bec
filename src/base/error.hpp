#pragma once

#include <chnative/base.h>

#include <concepts>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace chn {

struct ServerException {
    int32_t code = 0;
    std::string name;
    std::string message;
    std::string stack_trace;
};

// Every failure in the core. The C layer turns it into a chn_error.
class Error : public std::exception {
public:
    Error(chn_status error_status, std::string error_message)
        : status(error_status), message(std::move(error_message)) {}

    const char *what() const noexcept override { return message.c_str(); }

    chn_status status;
    std::string message;
    std::vector<ServerException> exceptions;
    int http_status = 0; // of a reply that is not ClickHouse's
    bool connection_alive = false;
    bool retry_safe = false;
};

inline void append_text(std::string &text, std::string_view part) {
    text += part;
}

template <std::integral Number>
void append_text(std::string &text, Number number) {
    if constexpr (std::same_as<Number, char>) {
        text += number;
    } else {
        text += std::to_string(number);
    }
}

template <class... Parts>
std::string concat(const Parts &...parts) {
    std::string text;
    (append_text(text, parts), ...);
    return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(chn_status status, const Parts &...parts) {
    throw Error(status, concat(parts...));
}

// Escapes what could act on a terminal: control characters but the line feed, and invalid UTF-8.
std::string printable(std::string_view text);

// Someone else's text for a message: in quotes, on one line, and shortened if it is long.
std::string in_quotes(std::string_view text);

// Two hex digits after "0x".
std::string hex_byte(uint8_t byte);

} // namespace chn
