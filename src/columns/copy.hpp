#pragma once

#include "base/limits.hpp"
#include "columns/column.hpp"

namespace chn {

// Adds rows of zero bytes, empty strings, empty arrays, NULLs and empty objects.
void append_defaults(Column &column, size_t count, Budget &budget);

// A column of the given rows of `source`, which may repeat. They must be in range.
Column take_rows(const Column &source, std::span<const uint64_t> rows, Budget &budget);

// A column of `rows` defaults, but for `source`'s rows at the ascending `places`.
Column spread_rows(Column source, std::span<const uint64_t> places, size_t rows, Budget &budget);

} // namespace chn
