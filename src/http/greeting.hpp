#pragma once

// HTTP has no handshake, so a first query asks for what a ServerHello would tell, and shows which Native
// layout the server really answers in.

#include "http/content_coding.hpp"
#include "http/response_parser.hpp"
#include "native/format.hpp"
#include "session/protocol.hpp"

#include <map>

namespace chn {

struct ServerFacts {
    ServerInfo info; // its negotiated revision is the layout of responses, and 0 if none can be asked for
    bool marks_exceptions = false;
    // A proxy has read and rewritten the response, and may end one that was cut as if it were whole.
    bool is_behind_proxy = false;
    bool encodes_answers = false; // with a Content-Encoding of the server's own, if it is asked to
    int64_t patience_ms = 0;      // how long the server waits for a client in mid-request
    // Of the settings that the library cares for, those that the server has and lets this user change.
    std::map<std::string, std::string, std::less<>> changeable;
};

// The cheapest Content-Encoding that the server has.
inline ContentCoding end_mark_coding(const ServerInfo &server) {
    return server.version_major < 22 ? ContentCoding::gzip : ContentCoding::lz4;
}

std::string greeting_sql();

// `asked` is the client_protocol_version that was sent, or 0.
ServerFacts read_greeting(const ResponseHead &head, Bytes body, Revision asked, const Limits &limits);

} // namespace chn
