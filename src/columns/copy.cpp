#include "columns/copy.hpp"

#include <algorithm>
#include <numeric>

namespace chn {
namespace {

using RowSpan = std::span<const uint64_t>;

template <class T>
T *extend_charged(Buffer &buffer, size_t count, Budget &budget) {
    budget.charge(count, sizeof(T));
    return reinterpret_cast<T *>(buffer.extend(count * sizeof(T)));
}

template <class T>
void append_copies(Buffer &buffer, size_t count, T value, Budget &budget) {
    std::fill_n(extend_charged<T>(buffer, count, budget), count, value);
}

// Calls `visit` with the width as a constant where that makes a copy one instruction.
template <class Visit>
void with_width(size_t width, Visit &&visit) {
    switch (width) {
    case 1: return visit(std::integral_constant<size_t, 1>{});
    case 2: return visit(std::integral_constant<size_t, 2>{});
    case 4: return visit(std::integral_constant<size_t, 4>{});
    case 8: return visit(std::integral_constant<size_t, 8>{});
    case 16: return visit(std::integral_constant<size_t, 16>{});
    default: return visit(width);
    }
}

void take_values(Column &result, const Column &source, size_t width, RowSpan rows, Budget &budget) {
    budget.charge(rows.size(), width);
    uint8_t *to = result.values.extend(rows.size() * width);
    const uint8_t *from = source.values.data();
    with_width(width, [=](auto size) {
        for (size_t i = 0; i < rows.size(); i++) std::memcpy(to + i * size, from + rows[i] * size, size);
    });
}

// Returns the total length, which is charged at `item_size` a piece.
size_t take_offsets(Column &result, const Column &source, RowSpan rows, size_t item_size, Budget &budget) {
    auto *ends = extend_charged<uint64_t>(result.offsets, rows.size(), budget);
    const uint64_t *offsets = source.offsets.as<uint64_t>();
    uint64_t total = 0;
    for (const uint64_t row : rows) {
        if (__builtin_add_overflow(total, offsets[row + 1] - offsets[row], &total)) total = UINT64_MAX;
        *ends++ = total;
    }
    budget.charge(total, item_size);
    return total;
}

void take_strings(Column &result, const Column &source, RowSpan rows, Budget &budget) {
    uint8_t *to = result.values.extend(take_offsets(result, source, rows, 1, budget));
    if (result.values.empty()) return;
    // One fixed move is several times faster than memcpy. The source may be borrowed, and so have no padding.
    constexpr size_t move_size = 32;
    const Bytes from = source.values.bytes();
    const uint64_t *offsets = source.offsets.as<uint64_t>();
    for (const uint64_t row : rows) {
        const uint64_t start = offsets[row];
        const uint64_t size = offsets[row + 1] - start;
        if (size <= move_size && start + move_size <= from.size()) {
            std::memcpy(to, &from[start], move_size);
        } else {
            std::memcpy(to, from.data() + start, size);
        }
        to += size;
    }
}

void take_arrays(Column &result, const Column &source, RowSpan rows, Budget &budget) {
    RowList elements(source.memory());
    uint64_t *next = elements.extend(take_offsets(result, source, rows, sizeof(uint64_t), budget));
    for (const uint64_t row : rows) {
        const uint64_t length = source.end(row) - source.start(row);
        std::iota(next, next + length, source.start(row));
        next += length;
    }
    result.children[0] = take_rows(source.children[0], elements.span(), budget);
}

void take_variants(Column &result, const Column &source, RowSpan rows, Budget &budget) {
    take_values(result, source, sizeof(uint32_t), rows, budget);
    budget.charge(rows.size(), sizeof(uint32_t));
    std::vector<std::vector<uint64_t>> taken(source.children.size());
    for (const uint64_t row : rows) {
        const uint32_t child = source.discriminator_at(row);
        if (child != null_discriminator) taken[child].push_back(source.position_at(row));
    }
    result.children.clear();
    for (size_t child = 0; child < taken.size(); child++) {
        result.children.push_back(take_rows(source.children[child], taken[child], budget));
    }
    result.listed_types = source.listed_types;
    result.assign_positions();
}

void take_children(Column &result, const Column &source, RowSpan rows, Budget &budget) {
    for (size_t child = 0; child < source.children.size(); child++) {
        result.children[child] = take_rows(source.children[child], rows, budget);
    }
}

void spread_values(Buffer &values, size_t width, uint8_t filler, RowSpan places, size_t rows,
                   Budget &budget) {
    budget.charge(rows - places.size(), width);
    Buffer spread(values.memory());
    uint8_t *to = spread.extend(rows * width);
    if (filler == 0) {
        Memory::zero(spread.memory().get(), {to, rows * width});
    } else {
        std::fill_n(to, rows * width, filler);
    }
    const uint8_t *from = values.data();
    with_width(width, [=](auto size) {
        for (size_t i = 0; i < places.size(); i++) std::memcpy(to + places[i] * size, from + i * size, size);
    });
    values = std::move(spread);
}

void spread_offsets(Column &column, RowSpan places, size_t rows, Budget &budget) {
    Buffer spread(column.memory());
    auto *offsets = extend_charged<uint64_t>(spread, rows + 1, budget);
    const auto run_end = [&](size_t value) { return (value < places.size() ? places[value] : rows) + 1; };
    Memory::zero(spread.memory().get(), {spread.data(), run_end(0) * sizeof(uint64_t)});
    for (size_t i = 1; i <= places.size(); i++)
        std::fill(offsets + run_end(i - 1), offsets + run_end(i), column.start(i));
    column.offsets = std::move(spread);
}

// For any layout: one default is added, and taken for every gap.
Column spread_by_taking(Column source, RowSpan places, size_t rows, Budget &budget) {
    budget.charge(rows, sizeof(uint64_t));
    RowList order(source.memory());
    uint64_t *taken = order.extend(rows);
    std::fill_n(taken, rows, source.rows);
    for (size_t i = 0; i < places.size(); i++) taken[places[i]] = i;
    append_defaults(source, 1, budget);
    return take_rows(source, order.span(), budget);
}

} // namespace

RowList widen_indexes(const Buffer &indexes, size_t width) {
    RowList rows(indexes.memory());
    const size_t count = indexes.size() / width;
    uint64_t *to = rows.extend(count);
    with_index_type(indexes.data(), width, [=](const auto *from) { std::copy_n(from, count, to); });
    return rows;
}

void append_defaults(Column &column, size_t count, Budget &budget) {
    if (count == 0) return;
    if (column.holds_json_text()) {
        // The server parses the text even under a NULL.
        budget.charge(count, sizeof(uint64_t) + 2);
        for (size_t i = 0; i < count; i++) column.push_string("{}");
        return;
    }
    switch (column.layout) {
    case CHN_LAYOUT_FIXED:
        budget.charge(count, column.width);
        column.values.extend_zeroed(count * column.width);
        break;
    case CHN_LAYOUT_STRING:
    case CHN_LAYOUT_ARRAY: append_copies(column.offsets, count, column.start(column.rows), budget); break;
    case CHN_LAYOUT_DICTIONARY:
        append_defaults(column.children[0], 1, budget);
        budget.charge(count, sizeof(uint32_t));
        for (size_t i = 0; i < count; i++) column.push_index(column.children[0].rows - 1);
        return;
    case CHN_LAYOUT_VARIANT:
        append_copies(column.values, count, null_discriminator, budget);
        append_copies(column.offsets, count, uint32_t{0}, budget);
        break;
    case CHN_LAYOUT_NULLABLE: append_copies(column.values, count, uint8_t{1}, budget); [[fallthrough]];
    default:
        // An empty tuple takes no memory, but it does take time.
        if (column.children.empty()) budget.charge(count, sizeof(uint64_t));
        for (Column &child : column.children) append_defaults(child, count, budget);
    }
    column.rows += count;
}

Column take_rows(const Column &source, RowSpan rows, Budget &budget) {
    Column result(source.type, source.memory());
    result.rows = rows.size();
    result.width = source.width;
    if (source.holds_json_text()) result.hold_json_text();
    switch (source.layout) {
    case CHN_LAYOUT_FIXED: take_values(result, source, source.width, rows, budget); break;
    case CHN_LAYOUT_STRING: take_strings(result, source, rows, budget); break;
    case CHN_LAYOUT_ARRAY: take_arrays(result, source, rows, budget); break;
    case CHN_LAYOUT_VARIANT: take_variants(result, source, rows, budget); break;
    case CHN_LAYOUT_DICTIONARY: {
        take_values(result, source, source.width, rows, budget);
        std::vector<uint64_t> keys(rows.empty() ? 0 : source.children[0].rows);
        std::iota(keys.begin(), keys.end(), 0);
        take_children(result, source, keys, budget);
        break;
    }
    case CHN_LAYOUT_OBJECT:
        for (size_t path = source.typed_path_count(); path < source.path_count(); path++) {
            result.add_dynamic_path(source.path_name(path));
        }
        take_children(result, source, rows, budget);
        break;
    case CHN_LAYOUT_NULLABLE: take_values(result, source, 1, rows, budget); [[fallthrough]];
    default: take_children(result, source, rows, budget);
    }
    return result;
}

Column spread_rows(Column source, RowSpan places, size_t rows, Budget &budget) {
    if (source.layout == CHN_LAYOUT_FIXED) {
        spread_values(source.values, source.width, 0, places, rows, budget);
    } else if (source.layout == CHN_LAYOUT_NULLABLE) {
        spread_values(source.values, 1, 1, places, rows, budget);
        source.children[0] = spread_rows(std::move(source.children[0]), places, rows, budget);
    } else if (source.layout == CHN_LAYOUT_STRING && !source.holds_json_text()) {
        spread_offsets(source, places, rows, budget);
    } else {
        return spread_by_taking(std::move(source), places, rows, budget);
    }
    source.rows = rows;
    return source;
}

Column share_column(const Column &source, const std::shared_ptr<const void> &owner) {
    Column shared(source.type, source.memory());
    if (source.holds_json_text()) shared.hold_json_text();
    if (source.layout == CHN_LAYOUT_OBJECT) {
        for (size_t i = source.typed_path_count(); i < source.path_count(); i++)
            shared.add_dynamic_path(source.path_name(i));
    }
    shared.children.clear();
    for (const Column &child : source.children) shared.children.push_back(share_column(child, owner));
    shared.rows = source.rows;
    shared.width = source.width;
    if (!source.values.empty()) shared.values = Buffer::borrow(source.values.bytes(), owner);
    if (!source.offsets.empty()) shared.offsets = Buffer::borrow(source.offsets.bytes(), owner);
    shared.listed_types = source.listed_types;
    shared.context = source.context;
    shared.default_rows = source.default_rows;
    shared.wall_clock_rows = source.wall_clock_rows;
    return shared;
}

} // namespace chn
