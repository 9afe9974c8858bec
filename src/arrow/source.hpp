#pragma once

// An imported schema, parsed once.

#include "types/type.hpp"

#include <chnative/arrow.h>

namespace chn::arrow {

enum class SourceKind : uint8_t {
    null,
    boolean,
    integer,
    real,
    decimal,
    instant,  // a date or a timestamp
    duration, // also a time of day
    calendar_interval,
    bytes,
    byte_views,
    fixed_bytes,
    list,
    list_views,
    fixed_list,
    structure,
    sparse_union,
    dense_union,
    dictionary,
    runs,
};

inline constexpr int64_t nanoseconds_per_second = 1'000'000'000;
inline constexpr int64_t nanoseconds_per_day = 86'400 * nanoseconds_per_second;

struct Source {
    static constexpr uint8_t no_member = UINT8_MAX;

    SourceKind kind = SourceKind::null;
    std::string name;
    std::string description; // the Arrow type, for messages
    // The bytes of a value, an index or an offset; for a fixed_list, its elements.
    size_t width = 0;
    bool is_signed = true;
    bool nullable = false;
    bool is_text = false;
    bool is_map = false;
    int32_t precision = 0;
    int32_t scale = 0;
    int64_t tick = 0; // in nanoseconds
    std::string time_zone;
    std::vector<uint8_t> members; // a union's child for each type id
    // A dictionary's one child is its values.
    std::vector<Source> children;

    // From the metadata.
    std::string type_name;
    bool is_encoded = false;
    bool is_uuid = false;

    bool holds_bytes() const { return kind >= SourceKind::bytes && kind <= SourceKind::fixed_bytes; }
    bool holds_lists() const { return kind >= SourceKind::list && kind <= SourceKind::fixed_list; }
    bool is_union() const { return kind == SourceKind::sparse_union || kind == SourceKind::dense_union; }
};

Source parse_schema(const ArrowSchema &schema);

// The type that holds the source's values, without a Nullable around it.
TypePtr natural_type(const Source &source);
// The type that the metadata names, or else the natural one, Nullable if the field is and it can be.
TypePtr column_type(const Source &source);

[[noreturn]] void fail_conversion(const Source &source, const Type &type);

} // namespace chn::arrow
