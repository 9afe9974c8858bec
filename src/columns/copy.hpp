#pragma once

#include "base/limits.hpp"
#include "columns/column.hpp"

namespace chn {

// Row numbers, in reused memory.
class RowList {
public:
    explicit RowList(const MemoryPtr &memory) : rows_(memory) {}

    void push(uint64_t row) { rows_.push(row); }
    size_t size() const { return rows_.size() / sizeof(uint64_t); }
    std::span<const uint64_t> span() const { return {rows_.as<uint64_t>(), size()}; }

    // Adds `count` uninitialised numbers and returns them.
    uint64_t *extend(size_t count) {
        return reinterpret_cast<uint64_t *>(rows_.extend(count * sizeof(uint64_t)));
    }

private:
    Buffer rows_;
};

// Indexes of 1, 2, 4 or 8 bytes, as row numbers.
RowList widen_indexes(const Buffer &indexes, size_t width);

// Adds rows of zero bytes, empty strings, empty arrays, NULLs and empty objects.
void append_defaults(Column &column, size_t count, Budget &budget);

// The same values in the same buffers, which `owner` keeps alive.
Column share_column(const Column &source, const std::shared_ptr<const void> &owner);

// A column of the given rows of `source`, which may repeat. They must be in range.
Column take_rows(const Column &source, std::span<const uint64_t> rows, Budget &budget);

// A column of `rows` defaults, but for `source`'s rows at the ascending `places`.
Column spread_rows(Column source, std::span<const uint64_t> places, size_t rows, Budget &budget);

} // namespace chn
