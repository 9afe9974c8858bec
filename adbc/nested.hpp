#pragma once

// Builds the small, deeply nested batches of ADBC's metadata, whose types are fixed to the last flag.

#include "batches.hpp"

#include <string_view>
#include <vector>

namespace adbc {

// One field with its values.
class Nested {
public:
    // `format` is Arrow's: a string, a bool, a number of 2 to 8 bytes, a list, a map, a struct or a dense
    // union.
    Nested(const char *name, const char *format, std::vector<Nested> children = {});
    static Nested list(const char *name, Nested element) { return {name, "+l", {std::move(element)}}; }
    static Nested list_of_structs(const char *name, std::vector<Nested> fields) {
        return list(name, {"item", "+s", std::move(fields)});
    }
    Nested &&required() &&;

    // A child, or that of a list's element.
    Nested &operator[](std::string_view name);
    Nested &element() { return children_[0]; }

    void add_text(std::string_view text);
    void add_bool(bool value);
    template <class Number>
    void add_number(Number number) {
        values_.append(reinterpret_cast<const char *>(&number), sizeof number);
        add_validity(true);
    }
    void add_null();
    // Ends a list at its element's last value.
    void end_list();
    // Ends a struct's row, where the fields that were given no value are null.
    void end_row();
    // Adds a row to a union, and returns the member that is to be given its value.
    Nested &choose(std::string_view member);

    // A struct's, as one batch.
    Owned<ArrowArrayStream> into_stream() &&;

private:
    class Stream;
    void add_validity(bool is_valid);

    const char *name_;
    std::string_view format_;
    bool is_nullable_ = true;
    std::vector<Nested> children_;

    int64_t length_ = 0;
    int64_t null_count_ = 0;
    std::string validity_;
    std::string values_; // a union's type ids
    std::vector<int32_t> offsets_;
};

} // namespace adbc
