#pragma once

// The mapping from ClickHouse's types to Arrow's. One tree of fields gives the schema and directs the export
// of every block, so the two cannot disagree.

#include "arrow/options.hpp"
#include "arrow/owned.hpp"
#include "columns/block.hpp"

namespace chn::arrow {

// How a column's values become Arrow's, once Nullable and a LowCardinality that is not kept are taken off.
enum class Form : uint8_t {
    nothing,
    same_bytes,
    boolean,
    bfloat16,
    date,
    date_time,
    time,
    scaled_time, // ticks that Arrow has no unit for
    decimal,
    uuid,
    enum_labels,
    strings,
    dictionary,
    text,
    encoded,
    list,
    map,
    fixed_list,
    structure,
    sparse_union,
    dense_union,
    variant_struct,
};

struct Field {
    std::string name;
    TypePtr type; // null for the field of a whole batch
    Form form = Form::nothing;
    std::string format;
    bool nullable = false;
    bool utf8 = false; // of its strings, or its dictionary's
    bool has_large_offsets = true;
    int64_t factor = 1; // scaled_time
    std::vector<Field> children;

    const char *strings_format() const { return has_large_offsets ? (utf8 ? "U" : "Z") : (utf8 ? "u" : "z"); }
};

Field column_field(const TypePtr &type, const ExportOptions &options);

// A struct with a field for each column.
Field batch_field(const Block &header, const ExportOptions &options);

Owned<ArrowSchema> export_schema(const Field &field);

} // namespace chn::arrow
