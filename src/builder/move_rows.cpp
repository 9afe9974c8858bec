#include "builder/check.hpp"
#include "builder/rows.hpp"
#include "columns/copy.hpp"

#include <algorithm>
#include <utility>

namespace chn {
namespace {

// Sorts each row's shared paths, and drops those that are NULL or that the type skips.
void tidy_shared_paths(Column &object) {
    Column &shared = object.shared_paths();
    const Column &paths = shared.children[0].children[0];
    const Column &values = shared.children[0].children[1];
    std::vector<uint64_t> order;
    size_t entry = 0;
    for (size_t row = 0; row < shared.rows; row++) {
        const auto first = static_cast<ptrdiff_t>(order.size());
        for (; entry < shared.end(row); entry++) {
            if (values.discriminator_at(entry) == null_discriminator) continue;
            if (!is_skipped_path(object.stored_type(), paths.string_at(entry))) order.push_back(entry);
        }
        std::sort(order.begin() + first, order.end(), [&paths](uint64_t left, uint64_t right) {
            return paths.string_at(left) < paths.string_at(right);
        });
        shared.offsets.as<uint64_t>()[row + 1] = order.size();
    }
    Budget unlimited;
    shared.children[0] = take_rows(shared.children[0], order, unlimited);
}

} // namespace

void move_rows(Slot &slot, Column &column) {
    if (slot.json_form == Slot::JsonForm::text) column.hold_json_text();
    column.rows = slot.rows;
    column.default_rows = std::move(slot.default_rows);
    column.wall_clock_rows = std::move(slot.wall_clock_rows);
    if (column.layout == CHN_LAYOUT_DICTIONARY) column.width = slot.width;
    if (column.layout != CHN_LAYOUT_OBJECT) {
        slot.last_values_size = slot.values.size();
        slot.last_offsets_size = slot.offsets.size();
        column.values = std::exchange(slot.values, Buffer(slot.memory));
        column.offsets = std::exchange(slot.offsets, Buffer(slot.memory));
    }
    slot.shape(column);
    for (size_t i = 0; i < column.children.size(); i++) {
        Slot &child = *slot.children[i];
        if (column.layout == CHN_LAYOUT_OBJECT && child.is_dynamic()) child.pad_with_nulls(slot.rows);
        move_rows(child, column.children[i]);
    }
    if (column.layout == CHN_LAYOUT_OBJECT && slot.shared_paths_untidy) tidy_shared_paths(column);
}

} // namespace chn
