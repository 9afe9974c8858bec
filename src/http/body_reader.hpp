#pragma once

#include "base/input.hpp"
#include "http/exception_text.hpp"
#include "http/response_parser.hpp"

namespace chn {

// Takes a response's head and chunk lines off the wire. Bytes that are known to be body are received where
// their reader wants them, which may be a column's own memory.
class BodyReader {
public:
    BodyReader(Input &body, const MemoryPtr &memory) : body_(&body), wire_(memory) {}

    ReceiveSpace space();
    void commit(size_t count);

    // Parses one more piece of what was received. Returns false if there is none.
    bool pump();

    // Only before the first byte of the body.
    void deliver_to(Input &body) { body_ = &body; }
    // From now on, shows it the body.
    void report_to(ExceptionWatch &watch) { watch_ = &watch; }

    ResponseParser &parser() { return parser_; }
    bool has_unread() const { return wire_.available() != 0; }

private:
    MutableBytes wire_space();

    Input *body_;
    Input wire_;
    ResponseParser parser_;
    ExceptionWatch *watch_ = nullptr;
    ReceiveSpace offered_; // the part of the last space() that is the body's
    bool long_runs_ = false;
    bool last_was_long_ = false;
};

} // namespace chn
