#include "http/refusal.hpp"

#include "compress/frame_reader.hpp"
#include "http/ascii.hpp"
#include "http/exception_text.hpp"

namespace chn {
namespace {

constexpr std::string_view exception_code_field = "X-ClickHouse-Exception-Code";

// Under compress=1 an error is in frames only if the server got far enough, and nothing says which.
std::string without_frames(Bytes body) {
    Limits limits;
    limits.max_frame_bytes = 2 * max_refusal_bytes;
    FrameReader frames(limits, nullptr);
    Input packed;
    packed.feed(body);
    while (packed.available() != 0 && frames.plain().available() < max_refusal_bytes) {
        const Task<> frame = frames.read_frame(packed);
        if (frame.rejected()) break;
    }
    return std::string(as_text(frames.plain().available() != 0 ? frames.plain().bytes() : body));
}

// A page's title, or else its start.
std::string_view gist_of(std::string_view page) {
    constexpr std::string_view opening = "<title>";
    const size_t title = page.find(opening);
    if (title == std::string_view::npos) return ascii::trimmed(page);
    page.remove_prefix(title + opening.size());
    return ascii::trimmed(ascii::take_until(page, '<'));
}

Error redirect_error(const ResponseHead &head) {
    // The rest could repeat the query's parameters.
    std::string_view location = head.field("Location");
    location = ascii::take_until(location, '?');
    if (location.find('@') != std::string_view::npos) location.remove_prefix(location.rfind('@') + 1);
    return http_status_error(
        head, concat("HTTP status ", head.status_text(), " redirects to ", in_quotes(location)));
}

} // namespace

Error http_status_error(const ResponseHead &head, std::string message) {
    Error error(CHN_ERR_HTTP, std::move(message));
    error.http_status = head.status;
    return error;
}

bool is_from_clickhouse(const ResponseHead &head) {
    constexpr std::string_view prefix = "X-ClickHouse-";
    return std::ranges::any_of(head.fields, [&](const HttpField &field) {
        return ascii::same_letters(std::string_view(field.name).substr(0, prefix.size()), prefix);
    });
}

bool is_refusal(const ResponseHead &head) {
    return head.status != 200 || !head.field(exception_code_field).empty() || !is_from_clickhouse(head);
}

Error error_from_refusal(const ResponseHead &head, Bytes body) {
    if (head.status / 100 == 3) return redirect_error(head);
    const std::string text = without_frames(body);
    const std::string_view code = head.field(exception_code_field);
    if (find_exception_text(text) && (is_from_clickhouse(head) || text.starts_with("Code: "))) {
        return server_error_from_text(text);
    }
    if (!code.empty())
        return server_error_from_text(
            concat("Code: ", code, ". ", gist_of(text).empty() ? "It sent no text" : gist_of(text)));

    std::string message = concat("HTTP status ", head.status_text());
    if (head.status == 200) {
        message += " comes from something other than ClickHouse, as it has no X-ClickHouse- header";
    }
    if (head.field("Content-Type").starts_with("text/html")) message += ", with an HTML page";
    if (!gist_of(text).empty()) message += concat(": ", in_quotes(gist_of(text)));
    return http_status_error(head, message);
}

} // namespace chn
