// Nulls and nesting. The values themselves are exported by export_fixed.cpp and export_strings.cpp.

#include "arrow/export.hpp"

#include "arrow/array_node.hpp"
#include "arrow/row_error.hpp"
#include "columns/copy.hpp"

#include <numeric>

namespace chn::arrow {
namespace {

// Rows that are null in this array, and rows that are so here or in an array around it.
struct Masks {
    Marks nulls = nullptr;
    Marks hidden = nullptr;
};

ArrayNode export_column(const Field &field, const ColumnPtr &column, Masks masks);

template <class Test>
Buffer mark_rows(const Column &column, Test &&test) {
    Buffer marks(column.memory());
    uint8_t *to = marks.extend(column.rows);
    for (size_t row = 0, rows = column.rows; row < rows; row++) to[row] = test(row) ? 1 : 0;
    return marks;
}

// Adds null rows to masks, and owns what that takes.
class MoreNulls {
public:
    MoreNulls(const Column &column, Masks outer, Marks nulls)
        : masks{either(column, outer.nulls, nulls, nulls_), either(column, outer.hidden, nulls, hidden_)} {}

private:
    static Marks either(const Column &column, Marks first, Marks second, Buffer &storage) {
        if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
        storage = mark_rows(column, [=](size_t row) { return (first[row] | second[row]) != 0; });
        return storage.data();
    }

    Buffer nulls_;
    Buffer hidden_;

public:
    Masks masks;
};

// The rows that are NULL by their discriminator or their dictionary key.
Buffer implied_nulls(const Column &column) {
    if (column.layout == CHN_LAYOUT_VARIANT) {
        return mark_rows(column,
                         [&](size_t row) { return column.discriminator_at(row) == null_discriminator; });
    }
    if (column.layout != CHN_LAYOUT_DICTIONARY || column.children[0].layout != CHN_LAYOUT_NULLABLE) return {};
    const uint8_t *null_keys = column.children[0].values.data();
    return with_index_type(column.values.data(), column.width, [&](const auto *indexes) {
        return mark_rows(column, [=](size_t row) { return null_keys[indexes[row]] != 0; });
    });
}

void export_list(ArrayNode &node, const Field &field, const ColumnPtr &column) {
    const uint64_t *offsets = column->offsets.as<uint64_t>();
    node.add_offsets(column, field.form == Form::list && field.has_large_offsets);
    node.add_child(in_elements(offsets, column->rows,
                               [&] { return export_column(field.children[0], child_of(column, 0), {}); }));
}

void export_qbit(ArrayNode &node, const Field &field, const ColumnPtr &column) {
    const auto elements = std::make_shared<Column>(field.children[0].type, column->memory());
    elements->values = Buffer::borrow(column->values.bytes(), column);
    elements->rows = column->rows * column->stored_type().dimension;
    node.add_child(export_column(field.children[0], elements, {}));
}

RowList rows_of_member(const Column &variant, uint32_t member) {
    RowList rows(variant.memory());
    for (size_t row = 0; row < variant.rows; row++) {
        if (variant.discriminator_at(row) == member) rows.push(row);
    }
    return rows;
}

// Gives each member a child of full length, which is null wherever the row holds something else.
void export_spread_members(ArrayNode &node, const Field &field, const Column &variant, Marks hidden) {
    Budget unlimited;
    for (uint32_t member = 0; member < variant.children.size(); member++) {
        const Column &values = variant.children[member];
        RowList all(variant.memory());
        uint64_t *numbers = all.extend(values.rows);
        std::iota(numbers, numbers + values.rows, 0);
        const auto spread = std::make_shared<Column>(spread_rows(take_rows(values, all.span(), unlimited),
                                                                 rows_of_member(variant, member).span(),
                                                                 variant.rows, unlimited));
        const Buffer others =
            mark_rows(variant, [&](size_t row) { return variant.discriminator_at(row) != member; });
        const MoreNulls more(variant, {nullptr, hidden}, others.data());
        node.add_child(export_column(field.children[member], spread, more.masks));
    }
}

void add_type_ids(ArrayNode &node, const Column &variant, size_t id_of_null) {
    auto *ids = node.add_buffer<uint8_t>(variant.rows);
    for (size_t row = 0; row < variant.rows; row++) {
        const uint32_t member = variant.discriminator_at(row);
        ids[row] = static_cast<uint8_t>(member == null_discriminator ? id_of_null : member);
    }
}

void export_dense_union(ArrayNode &node, const Field &field, const ColumnPtr &variant) {
    if (variant->rows > INT32_MAX) {
        fail(CHN_ERR_LIMIT,
             "an Arrow dense union holds fewer than 2^31 values: lower the setting max_block_size");
    }
    add_type_ids(node, *variant, variant->children.size());
    node.share(variant, variant->offsets);
    for (uint32_t member = 0; member < variant->children.size(); member++) {
        node.add_child(
            in_child([&](size_t position) { return rows_of_member(*variant, member).span()[position]; },
                     [&] { return export_column(field.children[member], child_of(variant, member), {}); }));
    }
    // Every NULL has the position 0.
    ArrayNode null(1, nullptr);
    null.set_all_null();
    node.add_child(std::move(null));
}

void export_values(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden) {
    switch (field.form) {
    case Form::strings: return export_strings(node, field, column, hidden);
    case Form::text:
    case Form::encoded: return export_serialized(node, field, column, hidden);
    case Form::dictionary: return export_dictionary(node, field, *column, hidden);
    case Form::enum_labels: return export_enum_labels(node, field, *column, hidden);
    case Form::list:
    case Form::map: return export_list(node, field, column);
    case Form::fixed_list: return export_qbit(node, field, column);
    case Form::variant_struct: return export_spread_members(node, field, *column, hidden);
    case Form::structure:
        for (size_t i = 0; i < field.children.size(); i++) {
            node.add_child(export_column(field.children[i], child_of(column, i), {nullptr, hidden}));
        }
        return;
    default: return export_fixed(node, field, column, hidden);
    }
}

ArrayNode export_column(const Field &field, const ColumnPtr &column, Masks masks) {
    if (column->layout == CHN_LAYOUT_NULLABLE) {
        const MoreNulls more(*column, masks, column->values.data());
        return export_column(field, child_of(column, 0), more.masks);
    }
    if (column->layout == CHN_LAYOUT_DICTIONARY && field.form != Form::dictionary) {
        Budget unlimited;
        const RowList keys = widen_indexes(column->values, column->width);
        return export_column(
            field, std::make_shared<Column>(take_rows(column->children[0], keys.span(), unlimited)), masks);
    }

    ArrayNode node(column->rows, column->memory());
    if (field.form == Form::nothing) {
        node.set_all_null();
    } else if (field.form == Form::dense_union) {
        export_dense_union(node, field, column);
    } else if (field.form == Form::sparse_union) {
        // A union has no nulls of its own: a NULL points at the first member, which is null there.
        add_type_ids(node, *column, 0);
        export_spread_members(node, field, *column, masks.hidden);
    } else {
        const Buffer nulls = implied_nulls(*column);
        const MoreNulls more(*column, masks, nulls.data());
        node.add_validity(more.masks.nulls);
        export_values(node, field, column, more.masks.hidden);
    }
    return node;
}

} // namespace

Owned<ArrowArray> export_block(const Field &batch, const BlockPtr &block, uint64_t first_row) {
    ArrayNode node(block->rows, nullptr);
    node.add_validity(nullptr);
    for (size_t i = 0; i < batch.children.size(); i++) {
        node.add_child(in_column(block->names[i], first_row, [&] {
            return export_column(batch.children[i], {block, &block->columns[i]}, {});
        }));
    }
    return std::move(node).publish();
}

} // namespace chn::arrow
