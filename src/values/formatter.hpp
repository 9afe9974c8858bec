#pragma once

#include "columns/block.hpp"
#include "values/scalars.hpp"

namespace chn {

enum class TextStyle : uint8_t {
    escaped, // a TabSeparated cell
    raw,     // a TabSeparatedRaw cell
    quoted,  // inside an Array, Tuple or Map of either
    json,
    json_key, // a Map's key, before it is made a JSON string
};

// Writes cells as the server's text formats do. Its buffers are reused, so a cell allocates nothing.
class Formatter {
public:
    Formatter(TextStyle style, bool dots_in_keys, ZoneRules zones)
        : style_(style), dots_in_keys_(dots_in_keys), zones_(zones) {}

    // Both are valid until the next call, and followed by a NUL.
    std::string_view cell(const Column &column, size_t row);
    std::string_view lines(const Block &block, size_t first, size_t count);

    Column whole_column(const Column &column);

private:
    struct Member {
        std::string_view path;
        Cell cell;
    };

    void put(char letter) { out_.push(letter); }
    void put(std::string_view text) { out_.append(as_bytes(text)); }

    void restart();
    std::string_view terminated_text();
    void value(const Column &column, size_t row, TextStyle style);
    void null(TextStyle style);
    void string(std::string_view text, TextStyle style);
    void value_as_string(const Column &column, size_t row, TextStyle inner, TextStyle outer);
    void fixed(const Type &type, const uint8_t *bytes, TextStyle style);
    void scalar(const Type &type, const uint8_t *bytes, TextStyle style);
    void array(const Column &column, size_t row, TextStyle style);
    void map(const Column &column, size_t row, TextStyle style);
    void tuple(const Column &column, size_t row, TextStyle style);

    void object(const Column &column, size_t row);
    void gather_members(const Column &column, size_t row);
    void key(std::string_view text);

    TextStyle style_;
    bool dots_in_keys_;
    ZoneRules zones_;

    Buffer out_;
    Buffer scratch_;
    std::vector<Member> members_; // of the objects being written, the innermost last
    size_t string_nesting_ = 0;
};

} // namespace chn
