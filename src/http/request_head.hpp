#pragma once

// The text of requests. Whatever a user gave is encoded or refused here, so it cannot break out of its place.

#include "http/config.hpp"

#include <optional>

namespace chn {

void refuse_over_http(bool is_used, std::string_view feature);

std::string hex_of(Bytes bytes);
std::string percent_encoded(std::string_view text);
// Nothing if a % lacks its two hex digits.
std::optional<std::string> percent_decoded(std::string_view text);
std::string basic_authorization(std::string_view user, std::string_view password);

// Adds a line. A control character in the value fails, with a message that does not show the value.
void append_header(std::string &head, std::string_view name, std::string_view value);

// The start of a request, up to its query: "POST /path".
std::string request_target(const HttpConfig &http);
// "POST /?name=value HTTP/1.1" and its line end.
std::string request_line(const HttpConfig &http, const std::vector<HttpField> &fields);

} // namespace chn
