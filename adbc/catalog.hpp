#pragma once

// What the server has, in the forms that ADBC prescribes. Its databases are the schemas of one catalog, which
// has no name.

#include "batches.hpp"
#include "session.hpp"

namespace adbc {

// Patterns for LIKE. Null matches all.
struct ObjectFilter {
    const char *catalog = nullptr;
    const char *database = nullptr;
    const char *table = nullptr;
    const char *column = nullptr;
    const char **table_types = nullptr; // not patterns, and ended by a null
};

// All of them if `codes` is null.
Owned<ArrowArrayStream> get_info(const Operation &operation, const uint32_t *codes, size_t count);
Owned<ArrowArrayStream> get_objects(const Operation &operation, int depth, const ObjectFilter &filter);
Owned<ArrowArrayStream> get_table_types();
Owned<ArrowArrayStream> get_statistics(const Operation &operation, const ObjectFilter &filter,
                                       bool may_approximate);
Owned<ArrowArrayStream> get_statistic_names();

// For the files that implement these.
inline const char *pattern_or_all(const char *pattern) {
    return pattern != nullptr ? pattern : "%";
}
inline bool matches_own_catalog(const ObjectFilter &filter) {
    return std::string_view(pattern_or_all(filter.catalog)).find_first_not_of('%') == std::string_view::npos;
}

} // namespace adbc
