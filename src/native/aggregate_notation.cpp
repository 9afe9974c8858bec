// Reads the notation of aggregate_functions.cpp, and fits it to the types and parameters of one call.

#include "base/error.hpp"
#include "native/aggregate_layout.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

namespace chn {
namespace {

using PieceForm = StatePiece::Form;

StatePiece bytes_piece(uint64_t size) {
    return {PieceForm::bytes, size};
}

StatePiece holder_piece(PieceForm form, StateLayout inner, StateCount count = StateCount::varuint) {
    return {form, 0, count, nullptr, std::move(inner)};
}

StatePiece typed_piece(PieceForm form, const TypePtr &type) {
    return {form, 0, StateCount::varuint, type};
}

StatePiece string_piece() {
    return holder_piece(PieceForm::repeated, {bytes_piece(1)});
}

StatePiece varuint_piece() {
    return holder_piece(PieceForm::repeated, {bytes_piece(0)});
}

StatePiece case_piece(uint64_t tag, StateLayout inner) {
    return {PieceForm::tag_case, tag, StateCount::varuint, nullptr, std::move(inner)};
}

void append_pieces(StateLayout &layout, StateLayout more) {
    for (StatePiece &piece : more) {
        const bool joins =
            piece.form == PieceForm::bytes && !layout.empty() && layout.back().form == PieceForm::bytes;
        if (joins) {
            layout.back().number += piece.number;
        } else {
            layout.push_back(std::move(piece));
        }
    }
}

template <class... Kinds>
bool has_kind(const Type &type, Kinds... kinds) {
    return ((type.kind == kinds) || ...);
}

// The server makes a function's code for each of these, and has more general code for other types.
bool is_state_number(const Type &type) {
    return type.is(Family::boolean, Family::integer, Family::real, Family::enumeration);
}

bool is_state_item(const Type &type) {
    return is_state_number(type) || has_kind(type, CHN_KIND_DATE, CHN_KIND_DATETIME, CHN_KIND_IPV4);
}

bool is_scaled(const Type &type) {
    return has_kind(type, CHN_KIND_DECIMAL, CHN_KIND_DATETIME64, CHN_KIND_TIME64);
}

size_t sum_width(const Type &type) {
    return std::max<size_t>(is_scaled(type) ? 16 : 8, type.width);
}

// Whether a value holds a state or a JSON, outside any Variant or Dynamic.
bool needs_own_layout(const Type &type) {
    if (has_kind(type, CHN_KIND_AGGREGATE_FUNCTION, CHN_KIND_JSON)) return true;
    if (type.layout == CHN_LAYOUT_VARIANT) return false;
    return std::ranges::any_of(type.children, [](const TypePtr &child) { return needs_own_layout(*child); });
}

// A value that the function has kept. Unlike in a row, a state in it has a length.
StateLayout kept_value(const TypePtr &type) {
    if (type->layout == CHN_LAYOUT_FIXED && type->stored().kind != CHN_KIND_QBIT)
        return {bytes_piece(type->width)};
    if (has_kind(*type, CHN_KIND_STRING, CHN_KIND_AGGREGATE_FUNCTION)) return {string_piece()};
    if (!needs_own_layout(*type)) return {typed_piece(PieceForm::value, type)};
    if (type->kind == CHN_KIND_JSON) return {typed_piece(PieceForm::paths, type)};
    StateLayout parts;
    for (const TypePtr &child : type->children) append_pieces(parts, kept_value(child));
    if (type->kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION) return parts;
    if (type->layout == CHN_LAYOUT_ARRAY) return {holder_piece(PieceForm::repeated, std::move(parts))};
    if (type->layout == CHN_LAYOUT_NULLABLE) return {holder_piece(PieceForm::nullable, std::move(parts))};
    return parts;
}

// Whether a column of the type is its values and offsets alone, with no prefix.
bool has_plain_column(const Type &type) {
    const bool has_prefix = type.layout == CHN_LAYOUT_VARIANT || type.layout == CHN_LAYOUT_DICTIONARY ||
                            has_kind(type, CHN_KIND_JSON, CHN_KIND_QBIT, CHN_KIND_AGGREGATE_FUNCTION);
    return !has_prefix &&
           std::ranges::all_of(type.children, [](const TypePtr &child) { return has_plain_column(*child); });
}

class NotationFitter {
public:
    NotationFitter(std::string_view notation, const AggregateCall &call) : rest_(notation), call_(call) {}

    std::optional<StateLayout> fit() {
        StateLayout layout = row();
        return suits_ ? std::optional(std::move(layout)) : std::nullopt;
    }

private:
    // --- Scanning ---

    bool take(char mark) {
        while (rest_.starts_with(' ')) rest_.remove_prefix(1);
        if (!rest_.starts_with(mark)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    // Empty at a mark, and at the end.
    std::string_view word() {
        while (rest_.starts_with(' ')) rest_.remove_prefix(1);
        const std::string_view found = rest_.substr(0, rest_.find_first_of(" (),:|="));
        rest_.remove_prefix(found.size());
        return found;
    }

    uint64_t number(std::string_view digits) {
        uint64_t value = 0;
        const char *end = digits.data() + digits.size();
        const auto parsed = std::from_chars(digits.data(), end, value);
        require(parsed.ec == std::errc() && parsed.ptr == end);
        return value;
    }

    StateCount count(std::string_view name) {
        using enum StateCount;
        if (name == "uint32") return uint32;
        if (name == "uint64") return uint64;
        if (name == "n") return n;
        if (name == "m") return m;
        if (name == "lesser") return lesser;
        require(name == "varuint");
        return varuint;
    }

    StateLayout row() {
        StateLayout layout;
        for (std::string_view name = word(); !name.empty(); name = word()) {
            if (name[0] >= '0' && name[0] <= '9') {
                append_pieces(layout, {bytes_piece(number(name))});
            } else if (take('=')) {
                layout.push_back({name == "n" ? PieceForm::set_n : PieceForm::set_m, 0, count(word())});
            } else if (take('(')) {
                append_pieces(layout, with_operands(name));
                require(take(')'));
            } else {
                append_pieces(layout, alone(name));
            }
        }
        return layout;
    }

    // --- The call ---

    void require(bool condition) { suits_ = suits_ && condition; }

    const TypePtr &at(const std::vector<TypePtr> &types, size_t index) {
        require(index < types.size());
        return index < types.size() ? types[index] : simple_type(CHN_KIND_NOTHING);
    }

    // `element` is what the first argument holds: an array's element, or the argument of a state.
    const TypePtr &operand_type(std::string_view name) {
        if (name == "element") return at(at(call_.arguments, 0)->children, 0);
        require(name == "T" || name == "U");
        return at(call_.arguments, name == "U" ? 1 : 0);
    }

    size_t fixed_width(const Type &type) {
        require(type.layout == CHN_LAYOUT_FIXED);
        return type.width;
    }

    uint64_t first_parameter(uint64_t fallback) {
        return call_.parameters.empty() ? fallback : number(call_.parameters[0].text);
    }

    // --- Words ---

    StateLayout with_operands(std::string_view name) {
        if (name == "list") return {holder_piece(PieceForm::repeated, row())};
        if (name == "list16") return {holder_piece(PieceForm::repeated, row(), StateCount::uint16)};
        if (name == "list64") return {holder_piece(PieceForm::repeated, row(), StateCount::uint64)};
        if (name == "optional") return {holder_piece(PieceForm::optional, row())};
        if (name == "nullable") return {holder_piece(PieceForm::nullable, row())};
        if (name == "tag") return {tagged()};
        if (name == "given") return given();
        if (name == "times") {
            const StateCount source = count(word());
            return {holder_piece(PieceForm::repeated, row(), source)};
        }
        if (name == "up_to")
            return {{PieceForm::up_to, first_parameter(5), StateCount::uint8, nullptr, row()}};
        if (name == "with_limit") {
            StateLayout inner = row();
            return call_.parameters.size() == 2 ? std::move(inner) : StateLayout{};
        }
        if (name == "hll") return {bytes_piece(hyper_log_log_size(row().front().number))};

        const size_t arguments = call_.arguments.size();
        if (name == "each_argument") return {bytes_piece(number(word()) * arguments)};
        if (name == "each_pair") return {bytes_piece(number(word()) * arguments * (arguments + 1) / 2)};
        if (name == "moments") {
            const bool narrow = std::ranges::all_of(
                call_.arguments, [](const TypePtr &type) { return type->kind == CHN_KIND_FLOAT32; });
            return {bytes_piece(number(word()) * (narrow ? 4 : 8))};
        }
        return of_type(name, operand_type(word()));
    }

    StatePiece tagged() {
        StatePiece piece{PieceForm::tagged};
        do {
            std::vector<uint64_t> tags{number(word())};
            while (take('|')) tags.push_back(number(word()));
            require(take(':'));
            const StateLayout inner = row();
            for (const uint64_t tag : tags) piece.inner.push_back(case_piece(tag, inner));
        } while (take(','));
        return piece;
    }

    StateLayout given() {
        const std::string wanted = concat("'", word(), "'");
        require(take(','));
        StateLayout if_given = row();
        require(take(','));
        StateLayout otherwise = row();
        const bool found = std::ranges::any_of(
            call_.parameters, [&](const FunctionParameter &parameter) { return parameter.text == wanted; });
        return found ? std::move(if_given) : std::move(otherwise);
    }

    // Packed buckets, the number of buckets of each rank, and the number of empty ones.
    uint64_t hyper_log_log_size(uint64_t hash_size) {
        const uint64_t precision = std::min<uint64_t>(first_parameter(17), 21);
        require(precision >= 12 && precision <= 20);
        const uint64_t bucket_bits = hash_size == 4 ? 5 : 6;
        const uint64_t ranks = hash_size * 8 - precision + 2;
        return (bucket_bits << precision) / 8 + ranks * 4 + (precision < 16 ? 2 : 4);
    }

    StateLayout of_type(std::string_view name, const TypePtr &pointer) {
        const Type &type = pointer->stored();
        const StatePiece raw = bytes_piece(type.width);
        if (name == "value") return kept_value(pointer);
        if (name == "slot") {
            if (type.kind == CHN_KIND_STRING) return {{PieceForm::string_slot}};
            return {holder_piece(PieceForm::optional, kept_value(pointer))};
        }
        if (name == "item") return {is_state_item(type) ? raw : string_piece()};
        if (name == "number_or_string") return {is_state_number(type) ? raw : string_piece()};
        if (name == "sorted_item")
            return {is_state_item(type) ? raw : holder_piece(PieceForm::optional, kept_value(pointer))};
        if (name == "sort_key") {
            if (type.kind == CHN_KIND_STRING) return {string_piece()};
            const bool is_raw =
                type.is(Family::boolean, Family::integer, Family::decimal, Family::date, Family::datetime) ||
                has_kind(type, CHN_KIND_FLOAT32, CHN_KIND_FLOAT64);
            return {is_raw ? raw : StatePiece{PieceForm::field}};
        }
        return {of_number(name, type)};
    }

    StatePiece of_number(std::string_view name, const Type &type) {
        const size_t width = fixed_width(type);
        if (name == "sum") return bytes_piece(sum_width(type));
        if (name == "kahan_sum") return bytes_piece(is_scaled(type) ? sum_width(type) : 16);
        if (name == "moving_average") return bytes_piece(is_scaled(type) ? sum_width(type) : 8);
        // A value and its 32-bit hash, padded as in the server's memory.
        if (name == "hashed_sample") return bytes_piece(width <= 4 ? 8 : width + 8);
        if (name == "weight_sum") {
            const bool is_count = has_kind(type, CHN_KIND_BOOL, CHN_KIND_UINT8, CHN_KIND_UINT16,
                                           CHN_KIND_UINT32, CHN_KIND_UINT64);
            return is_count ? varuint_piece() : bytes_piece(8);
        }
        if (name == "bitmap") {
            const StatePiece few = holder_piece(PieceForm::repeated, {bytes_piece(width)});
            return holder_piece(PieceForm::tagged, {case_piece(0, {few}), case_piece(1, {string_piece()})});
        }
        require(name == "raw");
        return bytes_piece(width);
    }

    StateLayout alone(std::string_view name) {
        if (name == "varuint") return {varuint_piece()};
        if (name == "string") return {string_piece()};
        if (name == "timings") return {{PieceForm::timings}};
        if (name == "sample") return {bytes_piece(sample_width())};
        if (name == "map_entry" || name == "widened_map_entry") return map_entry(name != "map_entry");
        if (name != "columns") return {bytes_piece(key_width(name))};
        StateLayout columns;
        for (const TypePtr &argument : call_.arguments) {
            require(has_plain_column(*argument));
            columns.push_back(typed_piece(PieceForm::column, argument));
        }
        return columns;
    }

    // A set holds one argument of some types as it is, and a hash of anything else.
    size_t key_width(std::string_view name) {
        const Type &type = *at(call_.arguments, 0);
        const auto width_if = [&](bool is_whole, size_t hash_size) {
            return is_whole && call_.arguments.size() == 1 ? type.width : hash_size;
        };
        const bool is_item = is_state_item(type) || type.kind == CHN_KIND_DATE32;
        if (name == "exact_key") return width_if(is_item, 16);
        if (name == "hll_key") return width_if(is_item, 8);
        if (name == "entropy_key") return width_if(is_state_item(type) || type.kind == CHN_KIND_TIME, 16);
        if (name == "up_to_key") {
            const bool is_narrow_item = is_item && type.kind != CHN_KIND_IPV4 && type.width <= 16;
            return width_if(is_narrow_item || type.kind == CHN_KIND_UUID, 8);
        }
        require(name == "combined_hash");
        const bool is_long = has_kind(type, CHN_KIND_STRING, CHN_KIND_FIXED_STRING, CHN_KIND_IPV6);
        return is_long && call_.arguments.size() == 1 ? 8 : 4;
    }

    // A time and a value, given as two arguments, as two arrays, or as an array of pairs.
    size_t sample_width() {
        const auto element = [](const Type &type) -> const Type & {
            return type.kind == CHN_KIND_ARRAY ? type.children[0]->unwrapped() : type.unwrapped();
        };
        const Type &first = element(*at(call_.arguments, 0));
        const std::vector<TypePtr> &pair = first.kind == CHN_KIND_TUPLE ? first.children : call_.arguments;
        return fixed_width(element(*at(pair, 0))) + fixed_width(element(*at(pair, 1)));
    }

    // A key and its values, from an array of keys and arrays of values, or a tuple of those.
    StateLayout map_entry(bool widens_numbers) {
        const Type &first = *at(call_.arguments, 0);
        const std::vector<TypePtr> &arrays = first.kind == CHN_KIND_TUPLE ? first.children : call_.arguments;
        require(arrays.size() >= 2);
        StateLayout entry;
        for (size_t i = 0; i < arrays.size(); i++) {
            require(arrays[i]->layout == CHN_LAYOUT_ARRAY);
            const TypePtr &element = at(arrays[i]->stored().children, 0);
            const Type &bare = element->unwrapped();
            require(i == 0 || bare.kind != CHN_KIND_VARIANT);
            if (i == 0 || !widens_numbers ||
                !bare.is(Family::boolean, Family::integer, Family::real, Family::decimal)) {
                append_pieces(entry, kept_value(element));
            } else if (element->layout == CHN_LAYOUT_NULLABLE) {
                entry.push_back(holder_piece(PieceForm::nullable, {bytes_piece(sum_width(bare))}));
            } else {
                append_pieces(entry, {bytes_piece(sum_width(bare))});
            }
        }
        return entry;
    }

    std::string_view rest_;
    const AggregateCall &call_;
    bool suits_ = true;
};

} // namespace

std::optional<StateLayout> fit_state_notation(std::string_view notation, const AggregateCall &call) {
    return NotationFitter(notation, call).fit();
}

} // namespace chn
