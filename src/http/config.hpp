#pragma once

#include "http/content_coding.hpp"
#include "http/response_parser.hpp"

namespace chn {

// `automatic` is EventStream where the server has framing and lets the user ask for it.
enum class FramingChoice : uint8_t { automatic, none, event_stream, json_base64, json_string };

// What an HTTP connection needs beyond a SessionConfig.
struct HttpConfig {
    std::string path = "/"; // not encoded
    std::vector<HttpField> headers;
    FramingChoice framing = FramingChoice::automatic;
    ContentCoding coding = ContentCoding::automatic;
    std::string session_id; // if empty, one is made when a statement first needs it
    uint64_t session_timeout = 3600;

    std::string host; // with its port, as in a URL
    bool is_secure = false;
    bool through_proxy = false;      // which takes the requests themselves, not a tunnel
    std::string proxy_authorization; // its header's value
};

// Both fail with CHN_ERR_OPTION, in words that follow the option's name and never repeat a secret.
HttpField parse_header_option(std::string_view line);
std::string parse_path_option(std::string_view path);

} // namespace chn
