#pragma once

#include "columns/block.hpp"
#include "values/scalars.hpp"

#include <chnative/text.h>

namespace chn {

enum class TextStyle : uint8_t {
    escaped, // a TabSeparated cell
    raw,     // a TabSeparatedRaw cell
    quoted,  // inside an Array, Tuple or Map of either
    json,
    json_key, // a Map's key, before it is made a JSON string
};

// Who reads the text. The server's own text does not tell a time's zone, nor a float from an integer.
enum class Audience : uint8_t {
    person,  // byte for byte the server's text
    program, // times in UTC with a Z, and floats with a point or an exponent, so that no instant or number
             // changes
    server,  // as the server's parser needs it to get the same value, when it knows the type
};

struct TextOptions {
    TextStyle style = TextStyle::raw;
    Audience audience = Audience::person;
    bool dots_in_keys = false;
    // A caller's own zone rules, in place of the system's.
    chn_zone_fn zone_function = nullptr;
    void *zone_context = nullptr;
};

// Writes cells as text. Its buffers are reused, so a cell allocates nothing.
class Formatter {
public:
    explicit Formatter(TextOptions options) : options_(options) {}

    // Both are valid until the next call, and followed by a NUL.
    std::string_view cell(const Column &column, size_t row);
    std::string_view lines(const Block &block, size_t first, size_t count);

    Column whole_column(const Column &column);

private:
    struct Member {
        std::string_view path;
        Cell cell;
        bool is_typed = false;
    };

    void put(char letter) { out_.push(letter); }
    void put(std::string_view text) { out_.append(as_bytes(text)); }

    void restart();
    std::string_view terminated_text();
    void value(const Column &column, size_t row, TextStyle style);
    void null(TextStyle style);
    void string(std::string_view text, TextStyle style);
    void value_as_string(const Column &column, size_t row, TextStyle inner, TextStyle outer);
    void fixed(const Column &column, size_t row, TextStyle style);
    void scalar(const Type &type, const uint8_t *bytes, TextStyle style);
    void time(const Column &column, size_t row, TextStyle style);
    int32_t utc_offset(const Column &column, int64_t unix_seconds) const;
    void array(const Column &column, size_t row, TextStyle style);
    void map(const Column &column, size_t row, TextStyle style);
    void tuple(const Column &column, size_t row, TextStyle style);

    void object(const Column &column, size_t row);
    void gather_members(const Column &column, size_t row);
    void key(std::string_view text);

    TextOptions options_;
    Audience audience_ = Audience::person; // of the value being written

    Buffer out_;
    Buffer scratch_;
    std::vector<Member> members_; // of the objects being written, the innermost last
    size_t string_nesting_ = 0;
};

} // namespace chn
