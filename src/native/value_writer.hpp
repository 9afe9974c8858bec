#pragma once

#include "columns/column.hpp"

namespace chn {

// Appends one cell as a single value; a Dynamic's begins with its type.
void append_value(Buffer &out, const Column &column, size_t row);

// The same, as the next row of a String column.
void pack_value(Column &packed, const Column &column, size_t row);

} // namespace chn
