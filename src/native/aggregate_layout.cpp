// The layout of each known aggregate function's state.

#include "base/error.hpp"
#include "native/aggregate_state.hpp"

#include <algorithm>
#include <iterator>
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

StatePiece nullable_state(StateLayout inner) {
    return {Form::nullable, 0, nullptr, std::move(inner)};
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
    case CHN_KIND_BOOL:
    case CHN_KIND_UINT8:
    case CHN_KIND_UINT16:
    case CHN_KIND_UINT32:
    case CHN_KIND_UINT64:
    case CHN_KIND_UINT128:
    case CHN_KIND_UINT256:
    case CHN_KIND_INT8:
    case CHN_KIND_INT16:
    case CHN_KIND_INT32:
    case CHN_KIND_INT64:
    case CHN_KIND_INT128:
    case CHN_KIND_INT256:
    case CHN_KIND_BFLOAT16:
    case CHN_KIND_FLOAT32:
    case CHN_KIND_FLOAT64:
    case CHN_KIND_ENUM8:
    case CHN_KIND_ENUM16:
    case CHN_KIND_DATE:
    case CHN_KIND_DATETIME:
    case CHN_KIND_IPV4: return true;
    default: return false;
    }
}

size_t sum_width(const Type &type) {
    const bool scaled =
        type.kind == CHN_KIND_DECIMAL || type.kind == CHN_KIND_DATETIME64 || type.kind == CHN_KIND_TIME64;
    return std::max<size_t>(scaled ? 16 : 8, type.width);
}

// Whether a value holds a state or a JSON, outside any Variant or Dynamic.
bool needs_own_layout(const Type &type) {
    if (type.kind == CHN_KIND_AGGREGATE_FUNCTION || type.kind == CHN_KIND_JSON) return true;
    if (type.layout == CHN_LAYOUT_VARIANT) return false;
    return std::ranges::any_of(type.children, [](const TypePtr &child) { return needs_own_layout(*child); });
}

// A value that the function has kept. Unlike in a row, a state in it has a length.
StateLayout kept_value(const TypePtr &type) {
    if (!needs_own_layout(*type)) return {state_value(type)};
    if (type->kind == CHN_KIND_AGGREGATE_FUNCTION) return {{Form::string}};
    if (type->kind == CHN_KIND_JSON) return {{Form::paths, 0, type}};
    StateLayout parts;
    for (const TypePtr &child : type->children)
        std::ranges::move(kept_value(child), std::back_inserter(parts));
    if (type->kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION) return parts;
    if (type->layout == CHN_LAYOUT_ARRAY) return {repeated_state(std::move(parts))};
    if (type->layout == CHN_LAYOUT_NULLABLE) return {nullable_state(std::move(parts))};
    return parts;
}

StatePiece state_slot(const TypePtr &type) {
    if (type->kind == CHN_KIND_STRING) return {Form::string_slot};
    const bool fixed = type->layout == CHN_LAYOUT_FIXED && type->kind != CHN_KIND_QBIT;
    return optional_state(fixed ? StateLayout{state_bytes(type->width)} : kept_value(type));
}

// sum with the -Map combinator: each key, and the state of its sum.
std::optional<StateLayout> sum_of_maps_layout(const Type &map) {
    const Arguments &pair = map.children[0]->children;
    const TypePtr key = bare_argument(pair[0]);
    const TypePtr value = bare_argument(pair[1]);
    const bool key_has_length =
        key->kind == CHN_KIND_STRING || key->kind == CHN_KIND_FIXED_STRING || key->kind == CHN_KIND_IPV6;
    if (!key_has_length && key->layout != CHN_LAYOUT_FIXED) return std::nullopt;
    if (value->layout != CHN_LAYOUT_FIXED) return std::nullopt;

    StatePiece sum = state_bytes(sum_width(*value));
    if (is_nullable_argument(pair[1])) sum = optional_state({sum});
    return StateLayout{
        repeated_state({key_has_length ? StatePiece{Form::string} : state_bytes(key->width), sum})};
}

// A key and its sums, from an array of keys and arrays of values. Version 1 widens the values.
std::optional<StateLayout> sum_of_arrays_layout(const Arguments &arrays, uint64_t version) {
    if (arrays.size() < 2) return std::nullopt;
    StateLayout entry;
    for (const TypePtr &array : arrays) {
        if (array->layout != CHN_LAYOUT_ARRAY) return std::nullopt;
        const TypePtr &element = array->stored().children[0];
        if (entry.empty()) {
            entry = kept_value(element);
        } else if (bare_argument(element)->layout != CHN_LAYOUT_FIXED) {
            return std::nullopt;
        } else if (version == 0) {
            entry.push_back(state_value(element));
        } else {
            const StatePiece sum = state_bytes(sum_width(*bare_argument(element)));
            entry.push_back(is_nullable_argument(element) ? nullable_state({sum}) : sum);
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

    if (name == "sumMap") {
        if (first.kind == CHN_KIND_MAP) return sum_of_maps_layout(first);
        return sum_of_arrays_layout(first.kind == CHN_KIND_TUPLE ? first.children : arguments, version);
    }
    if (name == "uniq") {
        const StateLayout hashes{state_bytes(1), repeated_state({state_bytes(4)})};
        return version == 0 ? hashes : StateLayout{{Form::uniq_v1, 0, nullptr, hashes}};
    }
    if (auto layout = numeric_layout(name, first, version); layout || version != 0) return layout;

    // Some servers refuse to compare a Variant, and others first convert it to a type of their choice.
    const bool comparable = arguments.back()->kind != CHN_KIND_VARIANT;
    if (name == "any" || name == "anyLast" || ((name == "min" || name == "max") && comparable))
        return StateLayout{state_slot(arguments[0])};
    if ((name == "argMin" || name == "argMax") && arguments.size() == 2 && comparable) {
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

// Functions that give 0 or an empty array, and not NULL, if all their input was NULL.
bool has_default_result(std::string_view name) {
    return name == "count" || name == "uniq" || name == "uniqExact" || name.starts_with("quantiles");
}

// Whether the function's result is a single value: one that can be Nullable and is no Tuple.
bool has_scalar_result(std::string_view name, const Type &first) {
    if (name == "sumMap") return false;
    // Of the others, those that take a composite also return it.
    return first.layout == CHN_LAYOUT_FIXED || first.kind == CHN_KIND_STRING || first.kind == CHN_KIND_JSON;
}

// Whether a flag before the state tells if the function has seen a row with no NULL.
bool has_null_flag(std::string_view name, const Arguments &arguments, bool has_condition) {
    if (std::ranges::none_of(arguments, is_nullable_argument)) return false;
    if (name == "groupArray" || name == "groupUniqArray") return false;
    if (!has_condition) return name != "count";
    if (has_default_result(name)) return true;
    // -If keeps the flag only to return NULL, which a Nullable condition never makes it do.
    return std::any_of(arguments.begin(), arguments.end() - 1, is_nullable_argument) &&
           has_scalar_result(name, *bare_argument(arguments[0]));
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
        fail(CHN_ERR_UNSUPPORTED, "the state of ", in_quotes(type.name()),
             " has a layout that is not known; select finalizeAggregation(column) or use -Merge instead");
    }
    if (has_null_flag(name, type.children, has_condition)) return {optional_state(std::move(*layout))};
    return std::move(*layout);
}

} // namespace chn
