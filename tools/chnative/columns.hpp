#pragma once

// What the text formats need to know of columns.

#include "library.hpp"

#include <vector>

namespace cli {

// The type inside Nullable, LowCardinality and SimpleAggregateFunction.
const chn_type *bare_type(const chn_type *type);

bool is_float(const chn_type *type);
bool is_number(const chn_type *type);
// Whether the type, or one inside it, is wanted.
bool holds(const chn_type *type, bool (*is_wanted)(const chn_type *));

// Whether CSV spreads the column's elements over fields of their own, as it does a Tuple's.
bool is_spread_in_csv(const chn_column *column);

struct FlatColumn {
    std::string name;
    const chn_column *column;
    size_t index; // in the block, of the column that it is or lies in
};

// One for each field of a line.
std::vector<FlatColumn> flat_columns(const chn_block *block, bool is_csv);

} // namespace cli
