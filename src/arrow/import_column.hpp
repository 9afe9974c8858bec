#pragma once

#include "arrow/slice.hpp"
#include "builder/rules.hpp"

namespace chn::arrow {

struct Importing {
    MemoryPtr memory;
    // Keeps the whole batch alive, for columns that share its buffers.
    std::shared_ptr<const void> batch;
    BuildRules rules;
};

// A whole column of a block, whose nulls may stand for its DEFAULT.
Column import_whole_column(const Importing &importing, const Slice &slice, const TypePtr &type);
// A part of one.
Column import_column(const Importing &importing, const Slice &slice, const TypePtr &type);

// These fill an empty column from a resolved slice, buffer by buffer. They return false, having spoilt the
// column, if its cells must be converted one by one. Only a Variant's slice may have null rows, and that of
// floats from a data frame.
bool import_fixed(const Importing &importing, const Slice &slice, Column &column);
bool import_strings(const Importing &importing, const Slice &slice, Column &column);
bool import_json(const Slice &slice, Column &column);
bool import_variant(const Importing &importing, const Slice &slice, Column &column);

// Whether the rows are Dynamic or JSON values in the binary form.
bool is_encoded(const Slice &slice);
void import_encoded(const Slice &slice, Column &column);

// Gives a FIXED column the bytes of values that are as wide as its own: shared if they lie side by side.
void take_same_bytes(const Importing &importing, const Slice &slice, Column &column);

// The offsets of a contiguous slice of strings or lists, made to start at 0. Returns the first as it was.
size_t import_offsets(const Importing &importing, const Slice &slice, Column &column);

// Sets an empty column's offsets and rows from a slice of lists, and returns their elements.
Slice list_elements(const Importing &importing, const Slice &slice, Column &column);

// Values of one Arrow type, none of them null, and the rows that they belong to.
struct Alternative {
    Slice values;
    std::vector<uint64_t> rows;
};

// One for each child of a union, or of a struct that has a field for each type of a Variant.
std::vector<Alternative> alternatives_of(const Importing &importing, const Slice &slice);

// For each of `names`, the field that has it. A name that repeats takes its fields in order.
std::vector<std::optional<size_t>> match_fields(const std::vector<std::string> &names,
                                                const Source &structure);

} // namespace chn::arrow
