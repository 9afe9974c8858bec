#include "http/response_parser.hpp"

#include "base/error.hpp"
#include "http/ascii.hpp"

// Beast asserts on some splits of a valid last chunk, and a peer must not be able to abort the process.
#define BOOST_DISABLE_ASSERTS
// Or Boost 1.74 uses std::result_of, which libc++ has removed.
#define BOOST_ASIO_HAS_STD_INVOKE_RESULT 1
#include <boost/beast/http/basic_parser.hpp>

namespace chn {

namespace beast = boost::beast;

// Beast's callbacks only take notes. The caller moves the body, so that it can land in column memory.
class ResponseParser::Beast final : public beast::http::basic_parser<false> {
public:
    Beast() {
        header_limit(max_head_bytes);
        body_limit(UINT64_MAX);
    }

    size_t take(Bytes bytes) {
        beast::error_code code;
        took_body = false;
        const size_t count = put(boost::asio::const_buffer(bytes.data(), bytes.size()), code);
        if (code && code != beast::http::error::need_more) {
            fail(CHN_ERR_PROTOCOL, "the HTTP response is malformed: ", code.message());
        }
        return count;
    }

    ResponseHead head;
    uint64_t ahead = 0;
    bool took_body = false;

private:
    using Text = beast::string_view;
    using Code = beast::error_code;

    void on_response_impl(int status, Text reason, int /*version*/, Code &) override {
        head.status = status;
        head.reason.assign(reason.data(), reason.size());
    }
    void on_field_impl(beast::http::field, Text name, Text value, Code &) override {
        if (!is_header_done()) head.fields.push_back({std::string(name), std::string(value)});
    }
    void on_header_impl(Code &) override {
        head.keep_alive = keep_alive();
        head.ends_at_close = !chunked() && !is_done() && !content_length();
        ahead = chunked() || is_done() ? 0 : content_length().value_or(UINT64_MAX);
    }
    void on_chunk_header_impl(uint64_t size, Text, Code &) override { ahead = size; }
    size_t on_chunk_body_impl(uint64_t, Text body, Code &code) override { return on_body_impl(body, code); }
    size_t on_body_impl(Text body, Code &) override {
        took_body = true;
        ahead -= body.size();
        return body.size();
    }
    void on_request_impl(beast::http::verb, Text, Text, int, Code &) override {}
    void on_body_init_impl(const boost::optional<uint64_t> &, Code &) override {}
    void on_finish_impl(Code &) override {}
};

std::string_view ResponseHead::field(std::string_view name) const {
    for (size_t i = fields.size(); i-- > 0;) {
        if (ascii::same_letters(fields[i].name, name)) return fields[i].value;
    }
    return {};
}

std::string ResponseHead::status_text() const {
    return concat(status, " ", in_quotes(reason));
}

ResponseParser::ResponseParser() : beast_(std::make_unique<Beast>()) {}
ResponseParser::~ResponseParser() = default;

ResponseParser::Parsed ResponseParser::parse(Bytes bytes) {
    if (bytes.empty() || done()) return {};
    if (head() == nullptr) return parse_head(bytes);
    const size_t count = beast_->take(bytes);
    if (count == 0 && bytes.size() > max_chunk_line_bytes) {
        fail(CHN_ERR_LIMIT, "an HTTP chunk's size line or trailer is over ", max_chunk_line_bytes, " bytes");
    }
    return {count, beast_->took_body};
}

// Beast gets a head only when it is whole, since it loses its place in some splits of one.
ResponseParser::Parsed ResponseParser::parse_head(Bytes bytes) {
    const std::string_view text = as_text(bytes);
    if (!std::string_view("HTTP/").starts_with(text.substr(0, 5))) {
        const bool is_tls = bytes[0] == 21 || bytes[0] == 22;
        fail(CHN_ERR_PROTOCOL, is_tls ? "this port speaks TLS: use https://"
                                      : concat("the reply is not HTTP: it starts with ", in_quotes(text)));
    }
    const size_t end = text.find("\r\n\r\n", scanned_);
    if (interim_bytes_ + std::min(end, text.size()) > max_head_bytes - 4) {
        fail(CHN_ERR_LIMIT, "the HTTP response's headers are over ", max_head_bytes, " bytes");
    }
    if (end == std::string_view::npos) {
        scanned_ = text.size() - std::min<size_t>(text.size(), 3);
        return {};
    }
    const size_t count = beast_->take(bytes.first(end + 4));
    if (head() == nullptr) fail(CHN_ERR_PROTOCOL, "the HTTP response's headers are malformed");
    if (head()->status / 100 == 1) {
        beast_ = std::make_unique<Beast>();
        interim_bytes_ += count;
        scanned_ = 0;
    }
    return {count, false};
}

uint64_t ResponseParser::body_ahead() const {
    return done() ? 0 : beast_->ahead;
}

void ResponseParser::end_of_stream() {
    beast::error_code cut_short;
    if (head() != nullptr && !done()) beast_->put_eof(cut_short);
}

const ResponseHead *ResponseParser::head() const {
    return beast_->is_header_done() ? &beast_->head : nullptr;
}

bool ResponseParser::done() const {
    return beast_->is_done();
}

} // namespace chn
