#include "http/request_head.hpp"

#include "base/error.hpp"
#include "http/ascii.hpp"
#include "http/base64.hpp"

#include <charconv>

namespace chn {
namespace {

void append_encoded(std::string &to, std::string_view text, std::string_view signs_kept) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    for (const char letter : text) {
        const auto byte = static_cast<uint8_t>(letter);
        if (ascii::is_word(letter) || signs_kept.find(letter) != std::string_view::npos) {
            to += letter;
        } else {
            to += {'%', digits[byte >> 4], digits[byte & 15]};
        }
    }
}

bool is_header_name(std::string_view name) {
    return !name.empty() && std::ranges::all_of(name, [](char letter) {
        return ascii::is_word(letter) ||
               std::string_view("-.!#$%&'*+^`|~").find(letter) != std::string_view::npos;
    });
}

} // namespace

HttpField parse_header_option(std::string_view line) {
    // These say where a request ends and how its bytes are to be read.
    constexpr std::string_view reserved[] = {
        "Accept-Encoding", "Connection", "Content-Encoding",  "Content-Length",
        "Content-Type",    "Expect",     "Transfer-Encoding", "X-ClickHouse-Format",
    };
    const bool has_colon = line.find(':') != std::string_view::npos;
    const std::string_view name = ascii::trimmed(ascii::take_until(line, ':'));
    const std::string_view value = ascii::trimmed(line);
    if (!has_colon || !is_header_name(name)) fail(CHN_ERR_OPTION, "takes one header, as in `X-Team: blue`");
    if (std::ranges::any_of(value, ascii::is_control)) {
        fail(CHN_ERR_OPTION, "cannot hold a line break or another control character");
    }
    for (const std::string_view own : reserved) {
        if (ascii::same_letters(name, own))
            fail(CHN_ERR_OPTION, "cannot set ", own, ", which is the library's own");
    }
    return {std::string(name), std::string(value)};
}

std::string parse_path_option(std::string_view path) {
    path = ascii::trimmed(path);
    return concat(path.starts_with('/') ? "" : "/", path);
}

void refuse_over_http(bool is_used, std::string_view feature) {
    if (is_used) fail(CHN_ERR_UNSUPPORTED, "HTTP cannot carry ", feature, ": use a clickhouse:// URL");
}

std::string hex_of(Bytes bytes) {
    std::string text;
    for (const uint8_t byte : bytes) text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return text;
}

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    append_encoded(encoded, text, "-.~");
    return encoded;
}

std::optional<std::string> percent_decoded(std::string_view text) {
    std::string decoded;
    for (size_t sign = 0; (sign = text.find('%')) != std::string_view::npos; text.remove_prefix(sign + 3)) {
        const std::string_view digits = text.substr(sign + 1, 2);
        uint8_t byte = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2)
            return std::nullopt;
        decoded += concat(text.substr(0, sign), static_cast<char>(byte));
    }
    return concat(decoded, text);
}

std::string basic_authorization(std::string_view user, std::string_view password) {
    std::string value = "Basic ";
    append_base64(value, as_bytes(concat(user, ':', password)));
    return value;
}

void append_header(std::string &head, std::string_view name, std::string_view value) {
    if (std::ranges::any_of(value, ascii::is_control)) {
        fail(CHN_ERR_OPTION, "the value for the HTTP header ", name,
             " has a line break or another control character");
    }
    head += concat(name, ": ", value, "\r\n");
}

std::string request_target(const HttpConfig &http) {
    std::string target = concat("POST ", http.through_proxy ? "http://" + http.host : "");
    append_encoded(target, http.path, "-.~/");
    return target;
}

std::string request_line(const HttpConfig &http, const std::vector<HttpField> &fields) {
    std::string line = request_target(http);
    for (const HttpField &field : fields) {
        line += concat(&field == &fields.front() ? '?' : '&', percent_encoded(field.name), '=',
                       percent_encoded(field.value));
    }
    return line + " HTTP/1.1\r\n";
}

} // namespace chn
