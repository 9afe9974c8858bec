#pragma once

// The text of requests. Whatever a user gave is encoded or refused here, so it cannot break out of its place.

#include "http/config.hpp"

namespace chn {

std::string percent_encoded(std::string_view text);
std::string basic_authorization(std::string_view user, std::string_view password);

// Adds a line. A control character in the value fails, with a message that does not show the value.
void append_header(std::string &head, std::string_view name, std::string_view value);

// "POST /?name=value HTTP/1.1" and its line end.
std::string request_line(const HttpConfig &http, const std::vector<HttpField> &fields);

} // namespace chn
