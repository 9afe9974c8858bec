#include "http/exception_text.hpp"

#include "http/ascii.hpp"
#include "tcp/packets/exception.hpp"

#include <charconv>

namespace chn {
namespace {

constexpr std::string_view code_label = "Code: ";
constexpr std::string_view trailer_marker = "\r\n__exception__\r\n";
// The server cuts a trailer to 16 KiB, and nothing follows it. So only the end of each read is searched.
constexpr size_t longest_trailer = size_t{18} << 10;

bool remove_prefix(std::string_view &text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

// Reads "Code: N" and what any version of the server puts between that and the message.
std::optional<int32_t> take_code(std::string_view &text) {
    std::string_view rest = text;
    int32_t code = 0;
    if (!remove_prefix(rest, code_label)) return std::nullopt;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), code);
    rest.remove_prefix(static_cast<size_t>(end - rest.data()));
    const bool is_followed = remove_prefix(rest, ". ") || remove_prefix(rest, ", e.displayText() = ") ||
                             rest.starts_with(", e.code() = ") || rest.starts_with(", type: ");
    if (error != std::errc() || !is_followed) return std::nullopt;
    remove_prefix(rest, ", ");
    text = rest;
    return code;
}

std::string_view last_of(std::string_view text, size_t count) {
    return text.substr(text.size() - std::min(count, text.size()));
}

} // namespace

Error server_error_from_text(std::string_view text) {
    text = ascii::trimmed(find_exception_text(text).value_or(text));
    ServerException exception;
    exception.code = take_code(text).value_or(0);
    if (const size_t trace = text.find(", Stack trace"); trace != std::string_view::npos) {
        const size_t line_end = std::min(text.find('\n', trace), text.size());
        exception.stack_trace = ascii::trimmed(text.substr(line_end));
        text = text.substr(0, trace);
    }
    exception.message = text.substr(0, text.rfind(", e.what() = "));
    const std::string_view name = text.substr(0, text.find(": "));
    exception.name = name.ends_with("Exception") && name.find(' ') == name.npos ? name : "DB::Exception";
    return error_from_exceptions({std::move(exception)});
}

std::optional<std::string_view> find_exception_text(std::string_view text) {
    for (size_t at = text.find(code_label); at != text.npos; at = text.find(code_label, at + 1)) {
        std::string_view rest = text.substr(at);
        if (take_code(rest)) return text.substr(at);
    }
    return std::nullopt;
}

ExceptionWatch::ExceptionWatch(std::string_view tag)
    : tag_(tag), opening_(tag.empty() ? "" : concat(trailer_marker, tag, "\r\n")) {}

void ExceptionWatch::observe(Bytes bytes) {
    const std::string_view text = as_text(bytes);
    if (opening_.empty()) {
        keep_tail(text);
    } else if (!in_trailer_) {
        search(text);
    } else if (tail_.size() + text.size() <= 2 * longest_trailer) {
        tail_ += text;
    } else {
        fail(CHN_ERR_PROTOCOL, "the response goes on after its exception: ", exception()->message);
    }
}

void ExceptionWatch::keep_tail(std::string_view text) {
    if (text.size() >= longest_trailer) tail_.clear();
    if (tail_.size() > 2 * longest_trailer) tail_.erase(0, tail_.size() - longest_trailer);
    tail_ += last_of(text, longest_trailer);
}

void ExceptionWatch::search(std::string_view text) {
    if (text.empty()) return;
    if (text.size() >= longest_trailer) tail_.clear();
    text = last_of(text, longest_trailer);
    if (!tail_.empty()) text = tail_.append(text);

    const size_t found = text.find(opening_);
    in_trailer_ = found != std::string_view::npos;
    if (in_trailer_) {
        text.remove_prefix(found);
    } else {
        text = last_of(text, opening_.size());
        while (!opening_.starts_with(text)) text.remove_prefix(1);
    }
    tail_ = std::string(text);
}

void ExceptionWatch::end() {
    if (!opening_.empty() && !in_trailer_) tail_.clear();
}

bool ExceptionWatch::trailer_is_whole() const {
    return in_trailer_ && tail_.ends_with(concat(' ', tag_, trailer_marker));
}

std::optional<Error> ExceptionWatch::exception() const {
    if (opening_.empty()) {
        const std::optional<std::string_view> text = find_exception_text(tail_);
        return text ? std::optional(server_error_from_text(*text)) : std::nullopt;
    }
    if (!in_trailer_) return std::nullopt;
    std::string_view text = std::string_view(tail_).substr(opening_.size());
    if (trailer_is_whole()) {
        // The last line has the message's length and the tag again.
        text.remove_suffix(std::min(trailer_marker.size(), text.size()));
        text = text.substr(0, text.rfind('\n'));
    }
    return server_error_from_text(text.empty() ? "the text of the exception was cut off" : text);
}

} // namespace chn
