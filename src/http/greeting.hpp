#pragma once

// HTTP has no handshake, so a first query asks for what a ServerHello would tell, and shows which Native
// layout the server really answers in.

#include "http/response_parser.hpp"
#include "native/format.hpp"
#include "session/protocol.hpp"

#include <map>

namespace chn {

struct ServerFacts {
    ServerInfo info; // its negotiated revision is the layout of responses, and 0 if none can be asked for
    bool marks_exceptions = false;
    // Of the settings that the library cares for, those that the server has and lets this user change.
    std::map<std::string, std::string, std::less<>> changeable;
};

std::string greeting_sql();

// `asked` is the client_protocol_version that was sent, or 0.
ServerFacts read_greeting(const ResponseHead &head, Bytes body, Revision asked, const Limits &limits);

} // namespace chn
