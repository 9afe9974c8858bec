#pragma once

#include "base/bytes.hpp"

#include <memory>
#include <string>
#include <vector>

namespace chn {

struct HttpField {
    std::string name;
    std::string value;
};

struct ResponseHead {
    int status = 0;
    std::string reason;
    std::vector<HttpField> fields;
    bool keep_alive = false;
    bool ends_at_close = false; // the body has neither a length nor chunks

    // The last value of a field, whose name may be in any case; empty if there is none.
    std::string_view field(std::string_view name) const;
    // Such as `502 "Bad Gateway"`.
    std::string status_text() const;
};

// One HTTP/1.x response. Interim (1xx) responses before it are skipped.
class ResponseParser {
public:
    static constexpr size_t max_head_bytes = size_t{4} << 20;
    static constexpr size_t max_chunk_line_bytes = size_t{64} << 10;

    ResponseParser();
    ~ResponseParser();

    struct Parsed {
        size_t count = 0; // 0 if more bytes are needed: offer these again with them
        bool is_body = false;
    };
    // Takes the head, a chunk's size line or a run of the body from the front of `bytes`.
    Parsed parse(Bytes bytes);

    // How many of the bytes to come are known to be body.
    uint64_t body_ahead() const;

    // The connection has closed, which ends a body that has no length.
    void end_of_stream();

    // Null until it is whole.
    const ResponseHead *head() const;
    bool done() const;

private:
    class Beast;
    Parsed parse_head(Bytes bytes);

    std::unique_ptr<Beast> beast_;
    size_t scanned_ = 0;
    size_t interim_bytes_ = 0;
};

} // namespace chn
