#pragma once

// An imported schema, parsed once.

#include "arrow/pandas.hpp"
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

struct Source {
    static constexpr uint8_t no_member = UINT8_MAX;

    SourceKind kind = SourceKind::null;
    std::string name;
    std::string format;
    std::string description; // the Arrow type, for messages
    // The bytes of a value, an index or an offset; for a fixed_list, its elements.
    size_t width = 0;
    bool is_signed = true;
    bool nullable = false;
    bool is_text = false;
    bool is_map = false;
    bool is_date = false;
    bool has_numbered_fields = false; // or none has a name
    int32_t precision = 0;
    int32_t scale = 0;
    chn_unit unit = CHN_UNIT_SECOND;
    std::string time_zone;        // as the server names it
    std::vector<uint8_t> members; // a union's child for each type id
    // A dictionary's one child is its values.
    std::vector<Source> children;

    // From the metadata.
    std::string type_name;
    bool is_encoded = false;
    bool is_uuid = false;
    bool nan_is_missing = false; // floats of a pandas frame
    // The type that this was exported from, without any Nullable or LowCardinality; or null.
    TypePtr exported;
    std::optional<RangeIndex> range_index; // of a whole batch

    bool is_exported(Family family) const { return exported && exported->is(family); }
    // Whether the values are as the exported type stores them, which Arrow takes for mere bytes or integers.
    bool is_stored_form() const {
        if (!exported) return false;
        if (kind == SourceKind::integer) return !exported->is(Family::integer);
        return kind == SourceKind::fixed_bytes &&
               exported->is(Family::integer, Family::decimal, Family::address);
    }

    bool holds_bytes() const { return kind >= SourceKind::bytes && kind <= SourceKind::fixed_bytes; }
    bool holds_lists() const { return kind >= SourceKind::list && kind <= SourceKind::fixed_list; }
    bool is_union() const { return kind == SourceKind::sparse_union || kind == SourceKind::dense_union; }
};

Source parse_schema(const ArrowSchema &schema);

// Sets `exported` in a column and its parts, as far as they agree with the type that its metadata names.
void mark_exported_type(Source &column);
// Whether it, or a part, is a Variant or a Dynamic that was exported as text, which does not tell types.
bool has_variants_as_text(const Source &source);

// The type that holds the source's values, without a Nullable around it.
TypePtr natural_type(const Source &source);
// The type that the metadata names, or else the natural one, Nullable if the field is and it can be.
TypePtr column_type(const Source &source);

} // namespace chn::arrow
