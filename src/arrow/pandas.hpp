#pragma once

// What pandas leaves in the metadata of a frame that has become Arrow.

#include <chnative/base.h>

#include <optional>
#include <string>
#include <string_view>

namespace chn::arrow {

inline constexpr std::string_view pandas_key = "pandas";
inline constexpr std::string_view period_extension = "pandas.period";

// An index of evenly spaced integers, which has no field.
struct RangeIndex {
    std::string name;
    int64_t start = 0;
    int64_t step = 1;
    uint64_t rows = 0;
};

// From the frame's metadata. Empty unless its index is a range, and has a name.
std::optional<RangeIndex> named_range_index(std::string_view metadata);

// Whether a field holds an index that has no name, such as what filtering leaves of the row numbers.
bool is_unnamed_index(std::string_view field_name);

// The unit that a period counts from 1970, from its extension's metadata. Empty if it has none, as a fiscal
// year has not.
std::optional<chn_unit> period_unit(std::string_view metadata);

} // namespace chn::arrow
