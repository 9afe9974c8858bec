#pragma once

#include "arrow/slice.hpp"

namespace chn::arrow {

struct Importing {
    MemoryPtr memory;
    // Keeps the whole batch alive, for columns that share its buffers.
    std::shared_ptr<const void> batch;
    // The field was exported from a column of this very type. The server can hold times that it cannot show,
    // and those may go back.
    bool is_returning = false;
};

Column import_column(const Importing &importing, const Slice &slice, const TypePtr &type);

// These fill an empty column from a resolved slice. Only a Variant's may have null rows.
void import_fixed(const Importing &importing, const Slice &slice, Column &column);
void import_fixed_from_bytes(const Importing &importing, const Slice &slice, Column &column);
void import_strings(const Importing &importing, const Slice &slice, Column &column);
void import_json(const Slice &slice, Column &column);
void import_encoded(const Slice &slice, Column &column);
void import_variant(const Importing &importing, const Slice &slice, Column &column);

// Gives a FIXED column the bytes of values that are as wide as its own: shared if they lie side by side.
void take_same_bytes(const Importing &importing, const Slice &slice, Column &column);

// The offsets of a contiguous slice of strings or lists, made to start at 0. Returns the first as it was.
size_t import_offsets(const Importing &importing, const Slice &slice, Column &column);

// For each of `names`, the field that has it. A name that repeats takes its fields in order.
std::vector<std::optional<size_t>> match_fields(const std::vector<std::string> &names,
                                                const Source &structure);

} // namespace chn::arrow
