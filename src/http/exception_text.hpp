#pragma once

// Exceptions as HTTP carries them: as text.

#include "base/bytes.hpp"
#include "base/error.hpp"

#include <optional>

namespace chn {

// From "Code: 60. DB::Exception: ...", or an old server's "Code: 60, e.displayText() = DB::Exception: ...".
Error server_error_from_text(std::string_view text);

// The exception that ends `text`, without any output that came before it.
std::optional<std::string_view> find_exception_text(std::string_view text);

// Looks for the exception with which a server ends an unframed body that it began under status 200.
//
// It comes in a trailer that is marked with the response's tag. Old servers have no tag and append the bare
// text, which proves a failure only if the body makes no sense otherwise.
class ExceptionWatch {
public:
    explicit ExceptionWatch(std::string_view tag);

    void observe(Bytes bytes);
    // The body has ended, so what only looked like the start of a trailer was data.
    void end();

    // How many of the last bytes are a trailer, or may turn out to be. They are not to be used as data.
    size_t withheld() const { return opening_.empty() ? 0 : tail_.size(); }
    bool in_trailer() const { return in_trailer_; }
    bool trailer_is_whole() const;

    // The exception as far as it has come.
    std::optional<Error> exception() const;

private:
    void keep_tail(std::string_view text);
    void search(std::string_view text);

    std::string tag_;
    std::string opening_; // empty with no tag
    std::string tail_;
    bool in_trailer_ = false;
};

} // namespace chn
