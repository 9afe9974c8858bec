#include "small_blocks.hpp"

namespace adbc {
namespace {

using chnative::Block;
using chnative::call;
using chnative::Column;

constexpr size_t most_joined_rows = 100;
constexpr size_t most_block_bytes = 64 << 10;

// Whether a builder takes its values as they are stored, with no check that could refuse one.
bool is_plain(const Column &column) {
    if (column.layout() == CHN_LAYOUT_NULLABLE) return is_plain(column.child(0));
    const chn_kind kind = chn_type_kind(column.type());
    if (column.layout() != CHN_LAYOUT_FIXED) return kind == CHN_KIND_STRING;
    return kind != CHN_KIND_ENUM8 && kind != CHN_KIND_ENUM16 && kind != CHN_KIND_DECIMAL &&
           kind != CHN_KIND_NOTHING && kind != CHN_KIND_SIMPLE_AGGREGATE_FUNCTION;
}

bool can_follow(const Block &block, const Block &first) {
    for (size_t i = 0; i < block.columns(); i++) {
        if (!is_plain(block[i]) || block[i].type_name() != first[i].type_name()) return false;
    }
    return chn_block_bytes(block.get()) <= most_block_bytes;
}

size_t count_joinable(const std::deque<Block> &blocks) {
    size_t count = 0;
    size_t rows = 0;
    for (const Block &block : blocks) {
        rows += block.rows();
        if (rows > most_joined_rows || !can_follow(block, blocks.front())) break;
        count++;
    }
    return count;
}

void put_stored(chn_builder *builder, const Column &column, size_t row) {
    if (column.layout() == CHN_LAYOUT_NULLABLE) {
        if (column.nulls()[row] == 0) return put_stored(builder, column.child(0), row);
        call(chn_builder_put_null, builder);
    } else if (column.layout() == CHN_LAYOUT_STRING) {
        const std::string_view bytes = column.strings()[static_cast<std::ptrdiff_t>(row)];
        call(chn_builder_put_raw, builder, bytes.data(), bytes.size());
    } else {
        const void *values = nullptr;
        call(chn_column_values, column.get(), column.width(), &values);
        call(chn_builder_put_raw, builder, static_cast<const char *>(values) + row * column.width(),
             column.width());
    }
}

} // namespace

bool has_room_for_more(const std::deque<Block> &blocks) {
    return count_joinable(blocks) == blocks.size();
}

Block take_joined(std::deque<Block> &blocks) {
    const size_t count = count_joinable(blocks);
    if (count < 2) {
        Block first = std::move(blocks.front());
        blocks.pop_front();
        return first;
    }
    chnative::Builder joined(blocks.front());
    for (size_t i = 0; i < count; i++, blocks.pop_front()) {
        const Block &block = blocks.front();
        for (size_t row = 0; row < block.rows(); row++) {
            for (size_t column = 0; column < block.columns(); column++)
                put_stored(joined.get(), block[column], row);
            call(chn_builder_end_row, joined.get());
        }
    }
    return joined.finish();
}

} // namespace adbc
