#pragma once

#include <chnative/block.h>
#include <chnative/type.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace chn {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

// Types whose values mean the same sort of thing, and convert by the same rules.
enum class Family : uint8_t {
    nothing,
    boolean,
    integer,
    real,
    decimal,
    date,
    datetime,
    time,
    interval,
    uuid,
    address,
    enumeration,
    string,
    state,   // of an aggregate function
    wrapper, // Nullable, LowCardinality and SimpleAggregateFunction, which hold their child's values
    list,
    tuple,
    map,
    variant,
    json,
};

struct EnumEntry {
    std::string label;
    int32_t value = 0;
};

// An aggregate function's parameter, in both of the forms that a type can travel in.
struct FunctionParameter {
    std::string text;
    std::string binary;
};

// One node of the type tree; immutable once shared. See type.h for each kind's children.
struct Type {
    chn_kind kind = CHN_KIND_NOTHING;
    Family family = Family::nothing;
    // Nothing is FIXED with width 1, QBit is FIXED with its elements side by side, and AggregateFunction is
    // STRING. SimpleAggregateFunction has the layout and width of its child.
    chn_layout layout = CHN_LAYOUT_FIXED;
    size_t width = 0;

    std::vector<TypePtr> children;
    std::vector<std::string> child_names; // empty, or one for each child
    // Servers differ on whether names such as `top` need backticks, and sort a Variant by their own spelling.
    bool quotes_newer_keywords = true;

    uint32_t precision = 0;
    uint32_t scale = 0;
    uint32_t interval_unit = 0;
    std::string time_zone;
    std::vector<EnumEntry> enum_entries; // ascending by value

    size_t dimension = 0;
    size_t stride = 0;

    size_t max_dynamic_types = 0;
    size_t max_dynamic_paths = 0;
    std::vector<std::string> skipped_paths;
    std::vector<std::string> skipped_regexps;

    // For a JSON that is the old Object type: 'json', or Nullable('json').
    std::string object_argument;

    std::string function;
    std::vector<FunctionParameter> parameters;
    uint64_t state_version = 0;

    // On the root of a parsed type, the text that it came from.
    std::string source_text;

    // The server's canonical spelling. Made at first use, so that a deep type costs no more than its length.
    const std::string &name() const;

    // This type, or for SimpleAggregateFunction the one whose children describe its columns.
    const Type &stored() const {
        return kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION ? children[0]->stored() : *this;
    }

    // This type without the Nullable, LowCardinality and SimpleAggregateFunction around it.
    const Type &unwrapped() const { return family == Family::wrapper ? children[0]->unwrapped() : *this; }

    template <class... Families>
    bool is(Families... families) const {
        return ((family == families) || ...);
    }

private:
    mutable std::once_flag name_once_;
    mutable std::string name_;
};

// A shared instance of a type that needs no arguments, such as UInt8, String or Dynamic.
const TypePtr &simple_type(chn_kind kind);

TypePtr dynamic_type(size_t max_types);

// Map(String, Dynamic): the last child of every JSON column.
const TypePtr &shared_paths_type();

// The type with each LowCardinality(T) in it replaced by T. Like the server, it leaves Variant and JSON
// alone.
TypePtr without_low_cardinality(const TypePtr &type);

// Whether a column of one type can be sent under the other's name and mean the same. Time zones,
// SimpleAggregateFunction, aliases, and the limits of Dynamic and JSON may differ.
bool interchangeable(const Type &left, const Type &right);

} // namespace chn
