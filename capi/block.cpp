#include "columns/select.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include <chnative/block.h>

#include <array>

using namespace chn;
using namespace chn::capi;

namespace {

std::string_view layout_name(chn_layout layout) {
    constexpr std::array names{"FIXED", "STRING",     "NULLABLE", "ARRAY",
                               "TUPLE", "DICTIONARY", "VARIANT",  "OBJECT"};
    return names[static_cast<size_t>(layout - CHN_LAYOUT_FIXED)];
}

const Column &column_with_layout(const chn_column *handle, chn_layout layout) {
    const Column &column = required(from_handle(handle), "column");
    if (column.layout != layout) {
        fail(CHN_ERR_TYPE, "this column of type ", in_quotes(column.type->name()), " has the layout ",
             layout_name(column.layout), ", not ", layout_name(layout));
    }
    return column;
}

// Never null, since C forbids even an empty copy from there.
template <class T>
const T *items_of(const Buffer &buffer) {
    alignas(Memory::alignment) static constexpr T no_items{};
    return buffer.empty() ? &no_items : buffer.as<T>();
}

const void *items_of_width(const chn_column *handle, chn_layout layout, size_t width) {
    const Column &column = column_with_layout(handle, layout);
    if (column.width != width) {
        fail(CHN_ERR_TYPE, "this column of type ", in_quotes(column.type->name()), " has items of ",
             column.width, " bytes, not ", width);
    }
    return items_of<uint8_t>(column.values);
}

} // namespace

size_t chn_block_rows(const chn_block *block) {
    return block != nullptr ? block->block->rows : 0;
}

size_t chn_block_column_count(const chn_block *block) {
    return block != nullptr ? block->block->columns.size() : 0;
}

const chn_column *chn_block_column(const chn_block *block, size_t index) {
    return index < chn_block_column_count(block) ? to_handle(&block->block->columns[index]) : nullptr;
}

const char *chn_block_column_name(const chn_block *block, size_t index, size_t *size) {
    return text_result(index < chn_block_column_count(block) ? &block->block->names[index] : nullptr, size);
}

size_t chn_block_find_column(const chn_block *block, const char *name, size_t size) {
    return guard_value(
               [&] { return required(block, "block").block->find(text_argument(name, size, "name")); })
        .value_or(SIZE_MAX);
}

size_t chn_block_bytes(const chn_block *block) {
    return block != nullptr ? block->block->byte_size() : 0;
}

void chn_block_info(const chn_block *block, int32_t *is_overflows, int32_t *bucket,
                    const int32_t **out_of_order_buckets, size_t *out_of_order_count) {
    const BlockInfo none;
    const BlockInfo &info = block != nullptr ? block->block->info : none;
    if (is_overflows != nullptr) *is_overflows = info.is_overflows;
    if (bucket != nullptr) *bucket = info.bucket;
    if (out_of_order_buckets != nullptr) *out_of_order_buckets = info.out_of_order_buckets.data();
    if (out_of_order_count != nullptr) *out_of_order_count = info.out_of_order_buckets.size();
}

chn_status chn_block_select(const chn_block *block, const size_t *positions, size_t count,
                            chn_block **selected, chn_error **error) {
    return guard(error, [&] {
        chn_block *&result = output(selected, "selected");
        if (count != 0) required(positions, "positions");
        result = new_handle(select_columns(required(block, "block").block, {positions, count}));
    });
}

chn_block *chn_block_retain(chn_block *block) {
    if (block != nullptr) block->references++;
    return block;
}

void chn_block_free(chn_block *block) {
    if (block != nullptr && --block->references == 0) delete block;
}

chn_layout chn_column_layout(const chn_column *column) {
    return column != nullptr ? from_handle(column)->layout : 0;
}

const chn_type *chn_column_type(const chn_column *column) {
    return column != nullptr ? to_handle(from_handle(column)->type.get()) : nullptr;
}

size_t chn_column_rows(const chn_column *column) {
    return column != nullptr ? from_handle(column)->rows : 0;
}

const char *chn_column_time_zone(const chn_column *column, size_t *size) {
    return text_result(column != nullptr ? &from_handle(column)->time_zone() : nullptr, size);
}

size_t chn_column_width(const chn_column *column) {
    return column != nullptr ? from_handle(column)->width : 0;
}

chn_status chn_column_values(const chn_column *column, size_t width, const void **values, chn_error **error) {
    return guard(error, [&] {
        output(values, "values");
        *values = items_of_width(column, CHN_LAYOUT_FIXED, width);
    });
}

chn_status chn_column_strings(const chn_column *column, const uint64_t **offsets, const char **bytes,
                              chn_error **error) {
    return guard(error, [&] {
        output(offsets, "offsets");
        output(bytes, "bytes");
        const Column &strings = column_with_layout(column, CHN_LAYOUT_STRING);
        *offsets = items_of<uint64_t>(strings.offsets);
        *bytes = items_of<char>(strings.values);
    });
}

chn_status chn_column_nulls(const chn_column *column, const uint8_t **nulls, chn_error **error) {
    return guard(error, [&] {
        output(nulls, "nulls");
        *nulls = items_of<uint8_t>(column_with_layout(column, CHN_LAYOUT_NULLABLE).values);
    });
}

chn_status chn_column_offsets(const chn_column *column, const uint64_t **offsets, chn_error **error) {
    return guard(error, [&] {
        output(offsets, "offsets");
        *offsets = items_of<uint64_t>(column_with_layout(column, CHN_LAYOUT_ARRAY).offsets);
    });
}

chn_status chn_column_indexes(const chn_column *column, size_t width, const void **indexes,
                              chn_error **error) {
    return guard(error, [&] {
        output(indexes, "indexes");
        *indexes = items_of_width(column, CHN_LAYOUT_DICTIONARY, width);
    });
}

chn_status chn_column_variants(const chn_column *column, const uint32_t **discriminators,
                               const uint32_t **positions, chn_error **error) {
    return guard(error, [&] {
        output(discriminators, "discriminators");
        output(positions, "positions");
        const Column &variants = column_with_layout(column, CHN_LAYOUT_VARIANT);
        *discriminators = items_of<uint32_t>(variants.values);
        *positions = items_of<uint32_t>(variants.offsets);
    });
}

size_t chn_column_child_count(const chn_column *column) {
    return column != nullptr ? from_handle(column)->children.size() : 0;
}

const chn_column *chn_column_child(const chn_column *column, size_t index) {
    return index < chn_column_child_count(column) ? to_handle(&from_handle(column)->children[index])
                                                  : nullptr;
}

const char *chn_column_child_name(const chn_column *column, size_t index, size_t *size) {
    if (index >= chn_column_child_count(column)) return text_result(nullptr, size);
    const Column &parent = *from_handle(column);
    if (parent.layout == CHN_LAYOUT_OBJECT && index < parent.path_count()) {
        const std::string_view path = parent.path_name(index); // of a whole std::string, so it ends in NUL
        if (size != nullptr) *size = path.size();
        return path.data();
    }
    const std::vector<std::string> &names = parent.stored_type().child_names;
    return text_result(index < names.size() ? &names[index] : nullptr, size);
}

chn_status chn_column_locate(const chn_column *column, size_t row, const char *path, size_t path_size,
                             const chn_column **holder, size_t *holder_row, chn_error **error) {
    return guard(error, [&] {
        output(holder, "holder");
        output(holder_row, "holder_row");
        const Column &outer = required(from_handle(column), "column");
        if (row >= outer.rows)
            fail(CHN_ERR_MISUSE, "row ", row, " is past the column's ", outer.rows, " rows");
        Cell cell = resolve(outer, row);
        if (path != nullptr && cell.column != nullptr) {
            const Column &object = column_with_layout(to_handle(cell.column), CHN_LAYOUT_OBJECT);
            cell = resolve_path(object, cell.row, text_argument(path, path_size, "path"));
        }
        *holder = to_handle(cell.column);
        *holder_row = cell.row;
    });
}
