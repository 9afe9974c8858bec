#pragma once

#include "base/limits.hpp"
#include "columns/column.hpp"

namespace chn {

// Fails unless the bytes are one state of the AggregateFunction type.
using StateCheck = void (*)(const Type &type, Bytes state, const Limits &limits);

struct BadValue {
    size_t row = 0;
    std::string message;
};

// The first value found that its type does not allow, in a column whose offsets and indexes are sound.
// Values under a NULL may be anything, and JSON text there is replaced by what the server will take.
std::optional<BadValue> find_bad_value(Column &column, StateCheck check_state);

// Whether a SKIP clause of the JSON type names this path or an object around it.
bool is_skipped_path(const Type &type, std::string_view path);

} // namespace chn
