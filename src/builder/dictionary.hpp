#pragma once

#include "columns/column.hpp"

namespace chn {

// The same indexes at a width that holds them all.
Buffer convert_indexes(const Buffer &indexes, size_t from_width, size_t to_width);

// Fills an empty DICTIONARY column from `plain`, which has the type of its keys and one value a row.
void encode_dictionary(Column &dictionary, const Column &plain);

} // namespace chn
