#include "builder/buffers.hpp"

#include "base/error.hpp"
#include "builder/check.hpp"
#include "builder/convert_column.hpp"
#include "builder/dictionary.hpp"
#include "columns/copy.hpp"
#include "types/parse.hpp"

#include <algorithm>
#include <utility>

namespace chn {
namespace {

size_t buffer_size(size_t count, size_t width) {
    size_t size = 0;
    if (__builtin_mul_overflow(count, width, &size) || size > PTRDIFF_MAX) {
        fail(CHN_ERR_MISUSE, count, " items of ", width, " bytes cannot be in memory");
    }
    return size;
}

void check_item_width(const Slot &slot, size_t width) {
    size_t expected = 1;
    switch (slot.layout) {
    case CHN_LAYOUT_FIXED: expected = slot.width; break;
    case CHN_LAYOUT_VARIANT: expected = sizeof(uint32_t); break;
    case CHN_LAYOUT_DICTIONARY:
        if (std::has_single_bit(width) && width <= sizeof(uint64_t)) return;
        fail(CHN_ERR_MISUSE, "the indexes of ", slot.type->name(), " are 1, 2, 4 or 8 bytes wide, not ",
             width);
    case CHN_LAYOUT_ARRAY:
    case CHN_LAYOUT_TUPLE:
        if (!slot.children.empty())
            fail(CHN_ERR_MISUSE, "the values of ", slot.type->name(), " go in its children");
        expected = 0;
        break;
    default: break;
    }
    if (width != expected) {
        fail(CHN_ERR_MISUSE, "the items of ", slot.type->name(), " have a width of ", expected, ", not ",
             width);
    }
}

template <class... Parts>
[[noreturn]] void fail_buffers(const Column &column, const Parts &...parts) {
    fail(CHN_ERR_VALUE, "in the buffers of ", column.type->name(), ", ", parts...);
}

void check_given_offsets(const Column &column, size_t total, std::string_view unit) {
    const uint64_t *offsets = column.offsets.as<uint64_t>();
    if (offsets[0] != 0) fail_buffers(column, "the first offset is ", offsets[0], ", not 0");
    if (!is_ascending(offsets, column.rows + 1)) {
        const uint64_t *fall = std::is_sorted_until(offsets, offsets + column.rows + 1);
        fail_buffers(column, "offset ", fall - offsets, " is below the one before it");
    }
    if (offsets[column.rows] != total) {
        fail_buffers(column, "the last offset is ", offsets[column.rows], ", but there are ", total, unit);
    }
}

void check_child_rows(const Column &column, size_t child, size_t expected) {
    const Column &given = column.children[child];
    if (given.rows == expected) return;
    fail_buffers(column, "child ", child, " (", given.type->name(), ") has ", given.rows, " rows, not ",
                 expected);
}

bool was_given(const Slot &slot) {
    return slot.has_values || slot.has_offsets || slot.source ||
           std::any_of(slot.children.begin(), slot.children.end(),
                       [](const std::unique_ptr<Slot> &child) { return was_given(*child); });
}

void complete_dictionary(const Slot &slot, Column &column) {
    if (!slot.has_values) {
        Column encoded(column.type, column.memory());
        encode_dictionary(encoded, column.children[0]);
        column = std::move(encoded);
        return;
    }
    column.width = slot.width;
    const uint64_t largest = largest_index(column.values.data(), column.width, column.rows);
    if (column.rows != 0 && largest >= column.children[0].rows) {
        fail_buffers(column, "an index is ", largest, ", but there are ", column.children[0].rows, " keys");
    }
}

void complete_variant(Column &column) {
    if (column.rows > UINT32_MAX) fail(CHN_ERR_LIMIT, "a block holds fewer than 2^32 values of a variant");
    for (size_t row = 0; row < column.rows; row++) {
        const uint32_t discriminator = column.discriminator_at(row);
        if (discriminator < column.children.size() || discriminator == null_discriminator) continue;
        fail_buffers(column, "discriminator ", row, " is ", discriminator, ", but there are ",
                     column.children.size(), " types");
    }
    const std::vector<size_t> counts = column.assign_positions();
    for (size_t i = 0; i < counts.size(); i++) check_child_rows(column, i, counts[i]);
}

bool holds_json_text(const Column &column) {
    if (column.layout == CHN_LAYOUT_STRING) return column.stored_type().kind == CHN_KIND_JSON;
    return std::any_of(column.children.begin(), column.children.end(), holds_json_text);
}

// TUPLE and OBJECT
void complete_side_by_side(Slot &slot, Column &column) {
    if (!column.children.empty()) column.rows = column.children[0].rows;
    if (column.layout == CHN_LAYOUT_OBJECT) {
        Budget unlimited;
        if (!was_given(slot.shared_paths())) append_defaults(column.shared_paths(), column.rows, unlimited);
        if (holds_json_text(column.shared_paths())) {
            fail(CHN_ERR_UNSUPPORTED,
                 "among the shared paths, an inner JSON must be given by paths, not as text");
        }
    }
    for (size_t i = 0; i < column.children.size(); i++) check_child_rows(column, i, column.rows);
}

} // namespace

Buffer adopt_buffer(GivenBuffer given, size_t size, size_t item_size, const MemoryPtr &memory) {
    if (given.data == nullptr && size != 0) fail(CHN_ERR_MISUSE, "the buffer is NULL");
    const Bytes bytes(static_cast<const uint8_t *>(given.data), size);
    const size_t alignment = size_t{1} << std::countr_zero(item_size | sizeof(uint64_t));
    // An empty lender may still hold a null context, so its pointer says nothing.
    if (given.lender.use_count() != 0 && reinterpret_cast<uintptr_t>(given.data) % alignment == 0) {
        return Buffer::borrow(bytes, std::move(given.lender));
    }
    Buffer copy(memory);
    copy.append(bytes);
    return copy;
}

void set_slot_values(Slot &slot, GivenBuffer given, size_t count, size_t width) {
    check_item_width(slot, width);
    size_t item_size = width;
    if (slot.stored->kind == CHN_KIND_FIXED_STRING) item_size = 1;
    if (slot.stored->kind == CHN_KIND_QBIT) item_size = slot.children[0]->width;
    slot.values = adopt_buffer(std::move(given), buffer_size(count, width), item_size, slot.memory);
    slot.has_values = true;
    if (slot.layout == CHN_LAYOUT_DICTIONARY) slot.width = width;
    if (slot.layout != CHN_LAYOUT_STRING && slot.layout != CHN_LAYOUT_OBJECT) slot.rows = count;
}

void set_slot_offsets(Slot &slot, GivenBuffer given, size_t rows) {
    if (slot.layout != CHN_LAYOUT_STRING && slot.layout != CHN_LAYOUT_ARRAY &&
        slot.layout != CHN_LAYOUT_OBJECT) {
        fail(CHN_ERR_MISUSE, slot.type->name(), " has no offsets");
    }
    const size_t size = buffer_size(rows, sizeof(uint64_t)) + sizeof(uint64_t);
    slot.offsets = adopt_buffer(std::move(given), size, sizeof(uint64_t), slot.memory);
    slot.has_offsets = true;
    slot.rows = rows;
}

void set_slot_column(Slot &slot, const BlockPtr &block, size_t column) {
    if (column >= block->columns.size())
        fail(CHN_ERR_MISUSE, "there is no column ", column, " in a block of ", block->columns.size());
    slot.clear();
    slot.source = {block, &block->columns[column]};
    slot.rows = block->rows;
}

Slot &add_slot_child(Slot &slot, std::string_view name) {
    if (slot.layout == CHN_LAYOUT_OBJECT) {
        if (slot.find_child(name) != KeyIndex::absent)
            fail(CHN_ERR_VALUE, "the path ", in_quotes(name), " has a slot");
        if (is_skipped_path(*slot.stored, name))
            fail(CHN_ERR_VALUE, "the type skips the path ", in_quotes(name));
        return *slot.children[slot.add_dynamic_path(name)];
    }
    if (!slot.is_dynamic()) {
        fail(CHN_ERR_MISUSE, "only a Dynamic or a JSON takes new children, not ", slot.type->name());
    }
    const TypePtr type = parse_type(name, Limits{});
    if (slot.find_child(type->name()) != KeyIndex::absent) {
        fail(CHN_ERR_VALUE, "the type ", in_quotes(type->name()), " has a slot");
    }
    return *slot.children[slot.add_dynamic_type(type)];
}

std::optional<BadValue> move_buffers(Slot &slot, Column &column, const BuildRules &rules) {
    if (const std::shared_ptr<const Column> source = std::exchange(slot.source, nullptr)) {
        if (was_given(slot)) fail_buffers(column, "both a column and buffers are given");
        std::optional<BadValue> bad =
            convert_column(source, column, slot.depth == 0 ? rules : rules.for_parts());
        // Its parent's buffers are still checked, since they tell which row is to blame.
        Budget unlimited;
        if (bad) append_defaults(column, source->rows, unlimited);
        return bad;
    }
    if (slot.layout == CHN_LAYOUT_OBJECT && (slot.has_offsets || slot.has_values)) {
        for (const auto &child : slot.children) {
            if (was_given(*child)) fail_buffers(column, "documents are given both as text and by paths");
        }
        column.hold_json_text();
    } else {
        slot.shape(column);
    }
    column.rows = slot.rows;
    if (slot.has_values) column.values = std::exchange(slot.values, Buffer(slot.memory));
    if (slot.has_offsets) column.offsets = std::exchange(slot.offsets, Buffer(slot.memory));
    std::optional<BadValue> bad;
    size_t bad_child = 0;
    for (size_t i = 0; i < column.children.size(); i++) {
        std::optional<BadValue> found = move_buffers(*slot.children[i], column.children[i], rules);
        if (!found || bad) continue;
        bad = std::move(found);
        bad_child = i;
    }
    // With no indexes, its child has a value for each row.
    if (bad && column.layout == CHN_LAYOUT_DICTIONARY && !slot.has_values) {
        column.rows = column.children[0].rows;
        return bad;
    }

    switch (column.layout) {
    case CHN_LAYOUT_FIXED: break;
    case CHN_LAYOUT_STRING: check_given_offsets(column, column.values.size(), " bytes"); break;
    case CHN_LAYOUT_ARRAY: check_given_offsets(column, column.children[0].rows, " elements"); break;
    case CHN_LAYOUT_NULLABLE:
        if (!slot.has_values) {
            column.rows = column.children[0].rows;
            column.values.extend_zeroed(column.rows);
        }
        check_child_rows(column, 0, column.rows);
        break;
    case CHN_LAYOUT_DICTIONARY: complete_dictionary(slot, column); break;
    case CHN_LAYOUT_VARIANT: complete_variant(column); break;
    default: complete_side_by_side(slot, column);
    }
    if (bad) bad->row = parent_row(column, bad_child, bad->row).value_or(0);
    return bad;
}

} // namespace chn
