#pragma once

#include "builder/rules.hpp"
#include "builder/slot.hpp"

namespace chn {

// A caller's memory. It is borrowed if a lender keeps it alive, and otherwise copied.
struct GivenBuffer {
    const void *data = nullptr;
    std::shared_ptr<const void> lender;
};

// Borrows what it may, and copies the rest or what lies at an odd address for its items.
Buffer adopt_buffer(GivenBuffer given, size_t size, size_t item_size, const MemoryPtr &memory);

void set_slot_values(Slot &slot, GivenBuffer given, size_t count, size_t width);
void set_slot_offsets(Slot &slot, GivenBuffer given, size_t rows);
void set_slot_column(Slot &slot, const BlockPtr &block, size_t column);
Slot &add_slot_child(Slot &slot, std::string_view name);

// Moves a slot's buffers into an empty column of its type, and checks that their sizes, offsets and indexes
// agree. The slot must then be cleared. Returns the first value of a slot's source column that did not fit.
std::optional<BadValue> move_buffers(Slot &slot, Column &column, const BuildRules &rules);

} // namespace chn
