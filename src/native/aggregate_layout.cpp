// What combinators and Nullable arguments make of a function's state.

#include "native/aggregate_layout.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

namespace chn {
namespace {

// The server takes no combinator twice in a row, and no real name has half as many.
constexpr size_t max_combinators = 16;
// The server's own limit.
constexpr uint64_t max_resample_intervals = uint64_t{1} << 20;

// Whether a function's result can be made Nullable, which decides on the flag that Nullable arguments add.
enum class ResultShape : uint8_t { scalar, tuple, other };

struct CombinedState {
    StateLayout layout;
    ResultShape result = ResultShape::other;
};

ResultShape shape_of(const Type &type) {
    if (type.layout == CHN_LAYOUT_TUPLE) return ResultShape::tuple;
    const bool is_scalar =
        type.layout == CHN_LAYOUT_FIXED || type.kind == CHN_KIND_STRING || type.kind == CHN_KIND_JSON;
    return is_scalar ? ResultShape::scalar : ResultShape::other;
}

bool is_nullable_argument(const TypePtr &type) {
    return type->kind == CHN_KIND_NULLABLE;
}

TypePtr without_simple_function(const TypePtr &type) {
    return type->kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION ? without_simple_function(type->children[0])
                                                            : type;
}

AggregateCall call_of(const Type &state, uint64_t version) {
    AggregateCall call{state.function, {}, state.parameters, version};
    std::ranges::transform(state.children, std::back_inserter(call.arguments), without_low_cardinality);
    return call;
}

StatePiece around(StatePiece::Form form, StateCount count, StateLayout inner) {
    return {form, 0, count, nullptr, std::move(inner)};
}

class Combiner {
public:
    explicit Combiner(const Type &type) : type_(type) {}

    // A function that is given Nullable arguments works on their values, and skips the rows with a NULL.
    CombinedState state_of(AggregateCall call) {
        std::ranges::transform(call.arguments, call.arguments.begin(), without_simple_function);
        const unsigned traits = base_function(call.name).traits;
        const bool passes_nulls_on =
            (traits & AggregateFunction::keeps_nulls) != 0 || call.name.ends_with("State");
        if (passes_nulls_on || std::ranges::none_of(call.arguments, is_nullable_argument))
            return without_nulls(call);

        AggregateCall bare = call;
        for (TypePtr &argument : bare.arguments) {
            if (is_nullable_argument(argument)) argument = without_simple_function(argument->children[0]);
        }
        CombinedState state = without_nulls(bare);
        if (has_null_flag(call, traits, state.result))
            state.layout = {around(StatePiece::Form::optional, StateCount::uint8, std::move(state.layout))};
        if ((traits & AggregateFunction::has_default) == 0) state.result = ResultShape::other;
        return state;
    }

private:
    struct Combinator {
        std::string_view suffix;
        CombinedState (Combiner::*apply)(AggregateCall);
    };

    static const Combinator *last_combinator(std::string_view name) {
        static constexpr auto combinators = std::to_array<Combinator>({
            {"If", &Combiner::with_if},
            {"Array", &Combiner::with_array},
            {"ForEach", &Combiner::with_for_each},
            {"Map", &Combiner::with_map},
            {"Distinct", &Combiner::with_distinct},
            {"OrNull", &Combiner::with_or_null},
            {"OrDefault", &Combiner::with_or_default},
            {"Resample", &Combiner::with_resample},
            {"ArgMin", &Combiner::with_arg_extreme},
            {"ArgMax", &Combiner::with_arg_extreme},
            {"Tuple", &Combiner::with_tuple},
            {"SimpleState", &Combiner::state_of},
            {"State", &Combiner::with_state},
            {"Merge", &Combiner::with_merge},
        });
        for (const Combinator &combinator : combinators) {
            if (name.ends_with(combinator.suffix)) return &combinator;
        }
        return nullptr;
    }

    [[noreturn]] void refuse() const {
        fail(CHN_ERR_UNSUPPORTED, "the state of ", in_quotes(type_.name()),
             " has a layout that is not known; select CAST(column AS String) to keep the state, or "
             "finalizeAggregation(column) for its result");
    }

    void require(bool condition) const {
        if (!condition) refuse();
    }

    const AggregateFunction &base_function(std::string_view name) const {
        for (size_t i = 0; i <= max_combinators; i++) {
            if (const AggregateFunction *function = find_aggregate_function(name)) return *function;
            const Combinator *combinator = last_combinator(name);
            if (combinator == nullptr) break;
            name.remove_suffix(combinator->suffix.size());
        }
        refuse();
    }

    // -Distinct and -OrDefault let a function right under them decide how NULLs are skipped.
    static bool leaves_nulls_to_function(std::string_view name) {
        const std::string_view suffix = last_combinator(name)->suffix;
        name.remove_suffix(suffix.size());
        return (suffix == "Distinct" || suffix == "OrDefault") && find_aggregate_function(name) != nullptr;
    }

    // Whether a flag before the state tells if the function has seen a row with no NULL.
    static bool has_null_flag(const AggregateCall &call, unsigned traits, ResultShape result) {
        const std::vector<TypePtr> &arguments = call.arguments;
        const bool is_combined = find_aggregate_function(call.name) == nullptr;
        if (!is_combined && (traits & AggregateFunction::has_no_flag) != 0) return false;
        if ((traits & AggregateFunction::never_flagged) != 0 && leaves_nulls_to_function(call.name))
            return false;
        if ((traits & AggregateFunction::has_default) != 0) return true;
        if (is_combined && call.name.ends_with("If")) {
            // -If keeps the flag only to give NULL, which a Nullable condition never makes it do.
            return result == ResultShape::scalar &&
                   std::any_of(arguments.begin(), arguments.end() - 1, is_nullable_argument);
        }
        return arguments.size() > 1 || result != ResultShape::other;
    }

    CombinedState without_nulls(AggregateCall call) {
        if (const AggregateFunction *function = find_aggregate_function(call.name))
            return own_state(*function, call);
        const Combinator &combinator = *last_combinator(call.name);
        call.name.remove_suffix(combinator.suffix.size());
        return (this->*combinator.apply)(std::move(call));
    }

    CombinedState own_state(const AggregateFunction &function, const AggregateCall &call) const {
        using enum AggregateFunction::Trait;
        const auto has = [&](unsigned trait) { return (function.traits & trait) != 0; };
        require(call.version == 0 || (call.version == 1 && !function.version_1.empty()));
        // Some servers refuse to compute with a Variant, and others first convert it to a type of their
        // choice.
        for (size_t i = has(keeps_variant) ? 1 : 0; i < call.arguments.size(); i++)
            require(has(keeps_variants) || call.arguments[i]->kind != CHN_KIND_VARIANT);

        CombinedState state{fitted(call.version == 0 ? function.layout : function.version_1, call),
                            ResultShape::scalar};
        if (has(gives_tuple)) state.result = ResultShape::tuple;
        if (has(gives_array)) state.result = ResultShape::other;
        if (has(gives_argument) && !call.arguments.empty()) state.result = shape_of(*call.arguments[0]);
        return state;
    }

    StateLayout fitted(std::string_view notation, const AggregateCall &call) const {
        std::optional<StateLayout> layout = fit_state_notation(notation, call);
        if (!layout) refuse();
        return std::move(*layout);
    }

    TypePtr take_last_argument(AggregateCall &call) const {
        require(!call.arguments.empty());
        TypePtr last = std::move(call.arguments.back());
        call.arguments.pop_back();
        return last;
    }

    // --- Each combinator gets the call with its suffix taken off the name ---

    CombinedState with_if(AggregateCall call) {
        take_last_argument(call);
        return state_of(std::move(call));
    }

    CombinedState with_array(AggregateCall call) {
        for (TypePtr &argument : call.arguments) {
            require(argument->layout == CHN_LAYOUT_ARRAY);
            argument = argument->children[0];
        }
        return state_of(std::move(call));
    }

    CombinedState with_for_each(AggregateCall call) {
        return {{around(StatePiece::Form::repeated, StateCount::uint64, with_array(std::move(call)).layout)}};
    }

    CombinedState with_map(AggregateCall call) {
        require(!call.arguments.empty());
        if (call.arguments[0]->kind != CHN_KIND_MAP) {
            // sumMap, minMap and maxMap of arrays are functions of their own.
            const std::string name = concat(call.name, "MappedArrays");
            const AggregateFunction *function = find_aggregate_function(name);
            if (function == nullptr) refuse();
            return own_state(*function, call);
        }
        const std::vector<TypePtr> pair = call.arguments[0]->children[0]->children;
        const chn_kind key = pair[0]->stored().kind;
        const bool key_has_length =
            key == CHN_KIND_STRING || key == CHN_KIND_FIXED_STRING || key == CHN_KIND_IPV6;
        StateLayout entry = fitted(key_has_length ? "string" : "raw(T)", {{}, {pair[0]}, {}});
        call.arguments = {pair[1]};
        std::ranges::move(state_of(std::move(call)).layout, std::back_inserter(entry));
        return {{around(StatePiece::Form::repeated, StateCount::varuint, std::move(entry))}};
    }

    // The state is the set of arguments alone.
    CombinedState with_distinct(AggregateCall call) {
        StateLayout set =
            fitted(call.arguments.size() == 1 ? "list(number_or_string(T))" : "list(string)", call);
        return {std::move(set), state_of(std::move(call)).result};
    }

    CombinedState with_or_default(AggregateCall call) {
        CombinedState state = state_of(std::move(call));
        state.layout.push_back({StatePiece::Form::bytes, 1});
        return state;
    }

    CombinedState with_or_null(AggregateCall call) { return {with_or_default(std::move(call)).layout}; }

    CombinedState with_resample(AggregateCall call) {
        require(call.parameters.size() >= 3);
        const std::span<const FunctionParameter> range = call.parameters.last(3);
        const __int128 start = whole_parameter(range[0]);
        const __int128 end = whole_parameter(range[1]);
        const __int128 step = whole_parameter(range[2]);
        require(step > 0);
        const __int128 intervals = end > start ? (end - start + step - 1) / step : 0;
        require(intervals < max_resample_intervals + 1);

        call.parameters = call.parameters.first(call.parameters.size() - 3);
        take_last_argument(call);
        StatePiece states =
            around(StatePiece::Form::repeated, StateCount::fixed, state_of(std::move(call)).layout);
        states.number = static_cast<uint64_t>(intervals);
        return {{std::move(states)}};
    }

    __int128 whole_parameter(const FunctionParameter &parameter) const {
        const bool negative = parameter.text.starts_with('-');
        const char *end = parameter.text.data() + parameter.text.size();
        uint64_t magnitude = 0;
        const auto parsed = std::from_chars(parameter.text.data() + (negative ? 1 : 0), end, magnitude);
        require(parsed.ec == std::errc() && parsed.ptr == end);
        return static_cast<__int128>(magnitude) * (negative ? -1 : 1);
    }

    CombinedState with_arg_extreme(AggregateCall call) {
        const TypePtr key = take_last_argument(call);
        require(key->kind != CHN_KIND_VARIANT);
        CombinedState state = state_of(std::move(call));
        std::ranges::move(fitted("slot(T)", {{}, {key}, {}}), std::back_inserter(state.layout));
        return state;
    }

    CombinedState with_tuple(AggregateCall call) {
        const std::vector<TypePtr> tuples = call.arguments;
        require(!tuples.empty() && !tuples[0]->children.empty());
        const size_t size = tuples[0]->children.size();
        CombinedState state{{}, ResultShape::tuple};
        for (size_t element = 0; element < size; element++) {
            for (size_t i = 0; i < tuples.size(); i++) {
                require(tuples[i]->layout == CHN_LAYOUT_TUPLE && tuples[i]->children.size() == size);
                call.arguments[i] = tuples[i]->children[element];
            }
            std::ranges::move(state_of(call).layout, std::back_inserter(state.layout));
        }
        return state;
    }

    CombinedState with_state(AggregateCall call) { return {state_of(std::move(call)).layout}; }

    CombinedState with_merge(AggregateCall call) {
        require(call.arguments.size() == 1 && call.arguments[0]->kind == CHN_KIND_AGGREGATE_FUNCTION);
        // States can be arguments as deeply as types nest, and each has combinators of its own.
        require(++merges_ <= max_combinators);
        const TypePtr merged = take_last_argument(call);
        CombinedState state = state_of(call_of(*merged, call.version));
        merges_--;
        return state;
    }

    const Type &type_;
    size_t merges_ = 0;
};

} // namespace

StateLayout state_layout(const Type &type) {
    return Combiner(type).state_of(call_of(type, type.state_version)).layout;
}

} // namespace chn
