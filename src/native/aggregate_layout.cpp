// The layout of each known aggregate function's state.

#include "base/error.hpp"
#include "native/aggregate_state.hpp"

#include <algorithm>
#include <optional>

namespace chn {
namespace {

using Form = StatePiece::Form;
using Arguments = std::vector<TypePtr>;

StatePiece state_bytes(size_t width) {
    return {Form::bytes, width};
}

StatePiece optional_state(StateLayout inner) {
    return {Form::optional, 0, nullptr, std::move(inner)};
}

StatePiece repeated_state(StateLayout inner) {
    return {Form::repeated, 0, nullptr, std::move(inner)};
}

StatePiece state_value(const TypePtr &type) {
    return {Form::value, 0, type};
}

bool is_nullable_argument(const TypePtr &type) {
    const Type &stored = type->stored();
    if (stored.kind == CHN_KIND_LOW_CARDINALITY) return is_nullable_argument(stored.children[0]);
    return stored.kind == CHN_KIND_NULLABLE;
}

// The type that the function works on.
TypePtr bare_argument(const TypePtr &type) {
    const bool wraps = type->kind == CHN_KIND_NULLABLE || type->kind == CHN_KIND_LOW_CARDINALITY ||
                       type->kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION;
    return wraps ? bare_argument(type->children[0]) : type;
}

// Types that the server's sets and arrays hold as they are, and not as strings or hashes.
bool is_plain_number(const Type &type) {
    switch (type.kind) {
    case CHN_KIND_ENUM8:
    case CHN_KIND_ENUM16:
    case CHN_KIND_DATE:
    case CHN_KIND_DATETIME:
    case CHN_KIND_IPV4: return true;
    default: return type.kind >= CHN_KIND_BOOL && type.kind <= CHN_KIND_FLOAT64;
    }
}

size_t sum_width(const Type &type) {
    const bool scaled =
        type.kind == CHN_KIND_DECIMAL || type.kind == CHN_KIND_DATETIME64 || type.kind == CHN_KIND_TIME64;
    return std::max<size_t>(scaled ? 16 : 8, type.width);
}

StatePiece state_slot(const TypePtr &type) {
    if (type->kind == CHN_KIND_STRING) return {Form::string_slot};
    const bool fixed = type->layout == CHN_LAYOUT_FIXED && type->kind != CHN_KIND_QBIT;
    return optional_state({fixed ? state_bytes(type->width) : state_value(type)});
}

// A key and its sums, from arrays of keys and of values, or a tuple of those. Version 1 widens the values.
std::optional<StateLayout> sum_map_layout(const Arguments &given, uint64_t version) {
    if (given[0]->kind == CHN_KIND_MAP) {
        const Arguments &pair = given[0]->children[0]->children;
        StatePiece sum = state_bytes(sum_width(*bare_argument(pair[1])));
        if (is_nullable_argument(pair[1])) sum = optional_state({sum});
        return StateLayout{repeated_state({state_value(pair[0]), sum})};
    }
    StateLayout entry;
    for (const TypePtr &array : given[0]->kind == CHN_KIND_TUPLE ? given[0]->children : given) {
        if (array->kind != CHN_KIND_ARRAY) return std::nullopt;
        const TypePtr &element = array->children[0];
        if (entry.empty() || version == 0) {
            entry.push_back(state_value(element));
        } else if (is_nullable_argument(element)) {
            entry.push_back({Form::nullable, 0, nullptr, {state_bytes(sum_width(*bare_argument(element)))}});
        } else {
            entry.push_back(state_bytes(sum_width(*bare_argument(element))));
        }
    }
    return StateLayout{repeated_state(std::move(entry))};
}

// Functions of one number, date or time.
std::optional<StateLayout> numeric_layout(std::string_view name, const Type &type, uint64_t version) {
    if (type.layout != CHN_LAYOUT_FIXED) return std::nullopt;
    if (name == "quantileDeterministic" || name == "quantilesDeterministic" ||
        name == "medianDeterministic") {
        // A value and its 32-bit hash, padded as in the server's memory.
        StateLayout layout{{Form::samples, type.width <= 4 ? 8 : type.width + 8}};
        if (version == 1) layout.push_back(state_bytes(1));
        return layout;
    }
    if (version != 0) return std::nullopt;
    if (name == "sum") return StateLayout{state_bytes(sum_width(type))};
    if (name == "avg") return StateLayout{state_bytes(sum_width(type)), {Form::varuint}};
    if (name == "groupBitmap") return StateLayout{{Form::bitmap, type.width}};
    if (name == "quantile" || name == "quantiles" || name == "median")
        return StateLayout{{Form::reservoir, type.width}};
    if (name == "quantileTDigest" || name == "quantilesTDigest")
        return StateLayout{repeated_state({state_bytes(8)})};
    return std::nullopt;
}

std::optional<StateLayout> function_layout(std::string_view name, const Arguments &arguments,
                                           uint64_t version) {
    if (name == "count" && version == 0) return StateLayout{{Form::varuint}};
    if (arguments.empty() || version > 1) return std::nullopt;
    const Type &first = *arguments[0];

    if (name == "sumMap") return sum_map_layout(arguments, version);
    if (name == "uniq") {
        const StateLayout hashes{state_bytes(1), repeated_state({state_bytes(4)})};
        return version == 0 ? hashes : StateLayout{{Form::uniq_v1, 0, nullptr, hashes}};
    }
    if (auto layout = numeric_layout(name, first, version); layout || version != 0) return layout;

    if (name == "min" || name == "max" || name == "any" || name == "anyLast")
        return StateLayout{state_slot(arguments[0])};
    if ((name == "argMin" || name == "argMax") && arguments.size() == 2) {
        return StateLayout{state_slot(arguments[0]), state_slot(arguments[1])};
    }
    if (name == "uniqExact") {
        const bool whole = is_plain_number(first) || first.kind == CHN_KIND_DATE32;
        return StateLayout{repeated_state({state_bytes(whole && arguments.size() == 1 ? first.width : 16)})};
    }
    if (name == "groupArray" || name == "groupUniqArray") {
        return StateLayout{
            repeated_state({is_plain_number(first) ? state_bytes(first.width) : StatePiece{Form::string}})};
    }
    return std::nullopt;
}

// Whether Nullable arguments put a flag before the state.
bool has_null_flag(std::string_view name, const Arguments &arguments, bool has_condition) {
    if (name == "groupArray" || name == "groupUniqArray" || (name == "count" && !has_condition)) return false;
    const bool condition_counts =
        name == "count" || name == "uniq" || name == "uniqExact" || name.starts_with("quantiles");
    const auto end = arguments.end() - (has_condition && !condition_counts ? 1 : 0);
    return std::any_of(arguments.begin(), end, is_nullable_argument);
}

} // namespace

StateLayout state_layout(const Type &type) {
    std::string_view name = type.function;
    const bool has_condition = name.ends_with("If") && !type.children.empty();
    if (has_condition) name.remove_suffix(2);

    Arguments arguments(type.children.begin(), type.children.end() - (has_condition ? 1 : 0));
    std::transform(arguments.begin(), arguments.end(), arguments.begin(), bare_argument);
    std::optional<StateLayout> layout = function_layout(name, arguments, type.state_version);
    if (!layout) {
        fail(CHN_ERR_UNSUPPORTED, "the state of the aggregate function ", in_quotes(type.function),
             type.state_version == 0 ? "" : concat(" (version ", type.state_version, ")"),
             " has a layout that is not known; select finalizeAggregation(column) or use -Merge instead");
    }
    if (has_null_flag(name, type.children, has_condition)) return {optional_state(std::move(*layout))};
    return std::move(*layout);
}

} // namespace chn
