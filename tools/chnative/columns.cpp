#include "columns.hpp"

namespace cli {
namespace {

void add_spread(std::vector<FlatColumn> &columns, const FlatColumn &whole) {
    if (!is_spread_in_csv(whole.column)) return columns.push_back(whole);
    for (size_t i = 0; i < chn_column_child_count(whole.column); i++) {
        size_t size = 0;
        const char *name = chn_column_child_name(whole.column, i, &size);
        const std::string part = name != nullptr ? std::string(name, size) : std::to_string(i + 1);
        add_spread(columns, {whole.name + '.' + part, chn_column_child(whole.column, i), whole.index});
    }
}

} // namespace

const chn_type *bare_type(const chn_type *type) {
    switch (chn_type_kind(type)) {
    case CHN_KIND_NULLABLE:
    case CHN_KIND_LOW_CARDINALITY:
    case CHN_KIND_SIMPLE_AGGREGATE_FUNCTION: return bare_type(chn_type_child(type, 0));
    default: return type;
    }
}

bool is_float(const chn_type *type) {
    return chn_type_number(type, CHN_TYPE_STORAGE) == CHN_STORAGE_FLOAT ||
           chn_type_kind(type) == CHN_KIND_BFLOAT16;
}

bool is_number(const chn_type *type) {
    type = bare_type(type);
    switch (chn_type_kind(type)) {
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
    case CHN_KIND_DECIMAL:
    case CHN_KIND_INTERVAL: return true;
    default: return is_float(type);
    }
}

// The server picks a Variant's type by the text, and a state's children are only its arguments.
bool holds(const chn_type *type, bool (*is_wanted)(const chn_type *)) {
    const chn_kind kind = chn_type_kind(type);
    if (kind == CHN_KIND_VARIANT || kind == CHN_KIND_GEOMETRY || kind == CHN_KIND_AGGREGATE_FUNCTION)
        return false;
    for (size_t i = 0; i < chn_type_child_count(type); i++) {
        if (holds(chn_type_child(type, i), is_wanted)) return true;
    }
    return is_wanted(type);
}

bool is_spread_in_csv(const chn_column *column) {
    return chn_column_layout(column) == CHN_LAYOUT_TUPLE && chn_column_child_count(column) != 0;
}

std::vector<FlatColumn> flat_columns(const chn_block *block, bool is_csv) {
    std::vector<FlatColumn> columns;
    for (size_t i = 0; i < chn_block_column_count(block); i++) {
        const FlatColumn whole{std::string(column_name(block, i)), chn_block_column(block, i), i};
        if (is_csv) {
            add_spread(columns, whole);
        } else {
            columns.push_back(whole);
        }
    }
    return columns;
}

} // namespace cli
