#pragma once

// Arrow's cells as values, for the core to convert one by one. This is the way for any data into any column.
// The other files of the import are quicker ways to the same result, for layouts that agree.

#include "arrow/import_column.hpp"
#include "types/catalog.hpp"

namespace chn::arrow {

// Every row of a resolved slice, by the rules for rows.
Column convert_cells(const Importing &importing, const Slice &slice, const TypePtr &type);

// The zone on whose clock a timestamp was given. Empty if it has none.
std::string_view clock_of(const Source &source, const BuildRules &rules);

// pyarrow makes nulls of a frame's NaNs, and a float column that is not Nullable gets them back.
inline bool takes_nulls_as_nans(const Source &source, const Type &type) {
    return source.nan_is_missing && type.unwrapped().is(Family::real) && !can_be_null(type);
}

double real_at(const Slice &slice, size_t row);

} // namespace chn::arrow
