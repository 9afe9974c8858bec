#include "columns/select.hpp"

#include "base/error.hpp"
#include "columns/copy.hpp"

namespace chn {

BlockPtr select_columns(const BlockPtr &source, std::span<const size_t> positions) {
    auto block = std::make_shared<Block>();
    for (const size_t position : positions) {
        if (position >= source->columns.size()) fail(CHN_ERR_MISUSE, "the block has no column ", position);
        block->add(source->names[position], share_column(source->columns[position], source));
    }
    block->context = source->context;
    return block;
}

} // namespace chn
