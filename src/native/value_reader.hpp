#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"
#include "columns/column.hpp"

namespace chn {

// Reads single values, the row-wise form inside shared variants, shared data and aggregate states.
class ValueReader {
public:
    ValueReader(Input &input, const Limits &value_limits, Budget &block_budget)
        : in(input), limits(value_limits), budget(block_budget) {}

    // Appends one value. JSON paths are left in the order they came; see finish_values.
    Task<> read(Column &column, size_t depth);

    // The same with no coroutine, for a plain value that is whole in the input. Returns whether it was one.
    bool try_read(Column &column);

    Input &in;
    const Limits &limits;
    Budget &budget;

private:
    struct KnownType {
        std::string encoding;
        TypePtr type;
    };

    bool try_read_plain(Column &column, size_t tag_size);
    Task<> read_leaf(Column &column, size_t depth);
    Task<> read_variant(Column &column, size_t depth);
    Task<> read_dynamic(Column &column, size_t depth);
    Task<> read_object(Column &column, size_t depth);
    Task<TypePtr> read_tagged_type();

    // Neighbouring values mostly share a few types, and parsing one costs more than its value.
    std::vector<KnownType> known_types_;
};

// Sorts the paths of each JSON in a column of values that were read.
void finish_values(Column &column, Budget &budget);

// Decodes a String column of typed values into an empty Dynamic column.
void unpack_values(const Column &packed, Column &dynamic, const Limits &limits, Budget &budget, size_t depth);

} // namespace chn
