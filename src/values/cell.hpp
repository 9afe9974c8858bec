#pragma once

// What the cells of a column mean. The numbers and times are those of the C API's getters, and each is empty
// for a NULL.

#include "columns/column.hpp"
#include "values/value.hpp"

#include <array>

namespace chn {

// With its type, and those of all its parts, so that it can go into any other column.
Value cell_value(const Column &column, size_t row);
// The same for a row that a caller names, and that may not exist.
Value checked_cell_value(const Column &column, size_t row);

std::optional<int64_t> cell_int(const Column &column, size_t row);
std::optional<uint64_t> cell_uint(const Column &column, size_t row);
std::optional<double> cell_double(const Column &column, size_t row);
std::optional<std::array<uint8_t, 16>> cell_uuid(const Column &column, size_t row);

struct CellTime {
    int64_t count = 0;
    int32_t nanoseconds = 0;
    int32_t utc_offset = 0;
};
std::optional<CellTime> cell_time(const Column &column, size_t row, chn_unit unit);

// Kept by the column, with a NUL after it. Its data is null for a NULL.
std::string_view cell_text(const Column &column, size_t row);

} // namespace chn
