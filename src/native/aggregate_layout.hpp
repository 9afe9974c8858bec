#pragma once

// States of aggregate functions have no length on the wire, so finding their end takes each function's
// layout. aggregate_functions.cpp lists the layouts, aggregate_notation.cpp fits one to a call's types,
// aggregate_layout.cpp adds the combinators, and aggregate_state.cpp reads a state by the result.

#include "types/type.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace chn {

// Where the number of a piece's repetitions comes from.
enum class StateCount : uint8_t {
    varuint, // these five are read in front of the items
    uint8,
    uint16,
    uint32,
    uint64,
    n, // these two were remembered earlier in the state
    m,
    lesser, // of n and m
    fixed,  // the piece's `number`
};

struct StatePiece {
    enum class Form : uint8_t {
        bytes,       // `number` of them
        set_n,       // a `count`, remembered as n
        set_m,       // the same, as m
        repeated,    // a `count` of `inner`
        up_to,       // the same, but no items follow a count above `number`
        optional,    // a flag byte and, unless it is 0, `inner`
        nullable,    // a flag byte and, if it is 0, `inner`
        tagged,      // a byte, and the case in `inner` whose `number` it is
        tag_case,    // `inner`
        value,       // a single value of `type`
        paths,       // a single value of the JSON `type`, with its paths in the order they came
        field,       // a value in the binary form of a function's parameter
        column,      // n values of `type`, laid out as a column
        string_slot, // an Int32 size, negative if there is no string
        timings,     // quantileTiming's histogram
    };

    Form form = Form::bytes;
    uint64_t number = 0;
    StateCount count = StateCount::varuint;
    TypePtr type{};
    std::vector<StatePiece> inner{};
};

using StateLayout = std::vector<StatePiece>;

// A function as it is applied. The arguments hold no LowCardinality, and are no SimpleAggregateFunction.
struct AggregateCall {
    std::string_view name;
    std::vector<TypePtr> arguments;
    std::span<const FunctionParameter> parameters;
    uint64_t version = 0;
};

// A row of the table in aggregate_functions.cpp.
struct AggregateFunction {
    // The first few decide whether Nullable arguments put a flag in front of the state.
    enum Trait : uint16_t {
        gives_scalar = 0,
        gives_tuple = 1 << 0,
        gives_array = 1 << 1,    // or anything else that cannot be made Nullable
        gives_argument = 1 << 2, // a value of its first argument's type
        has_default = 1 << 3,    // gives 0 or an empty array, and not NULL, if all its input was NULL
        has_no_flag = 1 << 4,    // skips NULLs with no flag, unless a combinator is applied to it
        keeps_nulls = 1 << 5,    // takes Nullable arguments as they are
        keeps_variant = 1 << 6,  // takes a Variant as it is, in its first argument
        keeps_variants = 1 << 7, // in any argument
        never_flagged = 1 << 8,  // has no flag under -Distinct and -OrDefault either
    };

    std::string_view names;
    unsigned traits = gives_scalar;
    std::string_view layout;
    std::string_view version_1{}; // empty if there is none
};

// Null if no function has this name; combinators are not looked at.
const AggregateFunction *find_aggregate_function(std::string_view name);

// Nothing if the call's arguments or parameters do not suit the notation.
std::optional<StateLayout> fit_state_notation(std::string_view notation, const AggregateCall &call);

// Fails with CHN_ERR_UNSUPPORTED for a function, version or arguments that are not known.
StateLayout state_layout(const Type &type);

} // namespace chn
