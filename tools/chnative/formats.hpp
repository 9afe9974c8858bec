#pragma once

// The formats of results and files.

#include <optional>
#include <string>
#include <string_view>

namespace cli {

enum class Syntax {
    pretty,
    native,
    tsv,
    csv,
    json_objects, // one a line
    json_arrays,
    null,
    opaque, // bytes that only the server writes or reads
};

struct Format {
    Syntax syntax = Syntax::tsv;
    std::string name = "TabSeparated"; // as the server knows it
    size_t header_lines = 0;           // the names, and then the types

    bool is_native() const; // also if it passes through as it is
};

// Takes the server's names and our short ones, in any case. Any other name is an opaque format.
Format format_named(std::string_view name);

// By the extension, or by the one before .gz or .zst.
std::optional<Format> format_of_file(std::string_view path);

// The same rows under another header.
Format with_header_lines(const Format &format, size_t lines);

[[noreturn]] void fail_without_http(const std::string &what);

} // namespace cli
