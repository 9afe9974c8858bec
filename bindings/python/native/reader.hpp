#pragma once

// A column's cells as Python objects. Readers form the same tree as the columns, and borrow from their block.

#include "python.hpp"

#include <memory>

namespace native {

struct ReadOptions {
    bool strings_as_bytes = false;
};

class Reader {
public:
    virtual ~Reader() = default;
    virtual Ref cell(size_t row) = 0;
    // Whether a cell can be part of a cycle of references.
    virtual bool is_container() const { return false; }
};
using ReaderPtr = std::unique_ptr<Reader>;

ReaderPtr make_reader(const chn_column *column, const ReadOptions &options);

// For the FIXED layout.
ReaderPtr make_scalar_reader(const chn_column *column);

// A column's type, without any SimpleAggregateFunction around it.
const chn_type *stored_type(const chn_column *column);

} // namespace native
