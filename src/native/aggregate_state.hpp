#pragma once

// States of aggregate functions have no length on the wire, so finding their end takes each function's
// layout.

#include "base/bytes.hpp"
#include "base/limits.hpp"
#include "base/task.hpp"
#include "types/type.hpp"

namespace chn {

struct Column;
class ValueReader;

struct StatePiece {
    enum class Form : uint8_t {
        bytes,       // `width` of them
        varuint,     // a count
        string,      // a VarUInt length and its bytes
        value,       // a single value of `type`
        paths,       // a single value of the JSON `type`, with its paths in the order they came
        optional,    // a flag byte and, unless it is 0, `inner`
        nullable,    // a flag byte and, if it is 0, `inner`
        repeated,    // a VarUInt count of `inner`
        string_slot, // an Int32 size, negative if there is no string
        bitmap,      // a few integers of `width` bytes, or a string
        reservoir,   // capacity, total, a string, and the fewer of the two in values of `width` bytes
        samples,     // count, total, and `count` samples of `width` bytes
        uniq_v1,     // a flags byte, `inner`, and perhaps a sample of whole hashes
    };

    Form form = Form::bytes;
    size_t width = 0;
    TypePtr type{};
    std::vector<StatePiece> inner{};
};

using StateLayout = std::vector<StatePiece>;

// Fails with CHN_ERR_UNSUPPORTED for a function or version that is not known.
StateLayout state_layout(const Type &type);

// Appends one state to a column of the string layout.
Task<> read_state(ValueReader &reader, const StateLayout &layout, Column &column, size_t depth);

// Fails with CHN_ERR_VALUE unless `state` is exactly one state of this AggregateFunction type. A wrong one
// would derail all that follows it.
void check_aggregate_state(const Type &type, Bytes state, const Limits &limits);

} // namespace chn
