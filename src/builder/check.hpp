#pragma once

#include "builder/rules.hpp"

namespace chn {

// The first value found that its type does not allow, in a column whose offsets and indexes are sound.
// Values under a NULL may be anything, and JSON text is replaced by what the server is to read.
std::optional<BadValue> find_bad_value(Column &column, const BuildRules &rules);

// The row that holds a child's row. A dictionary's key may have none.
std::optional<size_t> parent_row(const Column &column, size_t child, size_t child_row);

// Whether a SKIP clause of the JSON type names this path or an object around it.
bool is_skipped_path(const Type &type, std::string_view path);

} // namespace chn
