#include "builder/dictionary.hpp"

#include "builder/rows.hpp"

#include <algorithm>

namespace chn {

Buffer convert_indexes(const Buffer &indexes, size_t from_width, size_t to_width) {
    const size_t count = indexes.size() / from_width;
    Buffer converted(indexes.memory());
    converted.reserve(indexes.capacity() / from_width * to_width);
    uint8_t *to = converted.extend(count * to_width);
    with_index_type(indexes.data(), from_width, [=](const auto *from) {
        for (size_t i = 0; i < count; i++) store<uint64_t>(to + i * to_width, from[i]);
    });
    return converted;
}

void encode_dictionary(Column &dictionary, const Column &plain) {
    Slot slot(dictionary.type, dictionary.memory(), nullptr, 0);
    slot.last_values_size = plain.rows;
    slot.prepare();
    const bool nullable = plain.layout == CHN_LAYOUT_NULLABLE;
    const Column &values = nullable ? plain.children[0] : plain;
    for (size_t row = 0; row < plain.rows; row++) {
        if (nullable && plain.null_at(row)) {
            slot.push_null_key();
        } else {
            const bool is_new = slot.push_key(
                values.layout == CHN_LAYOUT_STRING ? values.string_at(row) : as_text(values.value_at(row)));
            if (is_new && std::ranges::binary_search(values.wall_clock_rows, row))
                slot.keys().wall_clock_rows.push_back(slot.keys().rows - 1);
        }
    }
    move_rows(slot, dictionary);
}

} // namespace chn
