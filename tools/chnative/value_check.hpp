#pragma once

// The server's parsers take 300 as the UInt8 44, and 30 February as 1 March. So each field that holds numbers
// or times is first given to a builder, which has the library's rules for values.

#include "client.hpp"
#include "columns.hpp"

namespace cli {

class ValueCheck {
public:
    ValueCheck(const chn_block *schema, Syntax syntax, const SettingLookup &setting);

    // Notes a field of the present row, by its place in flat_columns. The text must last until check_row.
    void add(size_t column, std::string_view text);
    // Returns what is wrong with the row, if anything.
    std::optional<std::string> check_row();

private:
    struct Target {
        size_t slot; // the builder's column
        bool has_time;
        bool is_literal; // of an Array, Tuple or Map, which has its own escapes
    };

    struct Field {
        Target target;
        std::string_view text;
    };

    void put(const Field &field);
    void put_json(const Field &field);
    std::string_view unescaped(const Field &field, std::string_view text);

    Syntax syntax_;
    std::string null_text_;
    Builder builder_;
    std::vector<std::optional<Target>> targets_;
    std::vector<Field> fields_;
    std::string scratch_;
};

} // namespace cli
