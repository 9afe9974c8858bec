#pragma once

// The handles that several parts of the C API share.

#include "columns/block.hpp"

#include <atomic>

struct chn_block {
    chn::BlockPtr block;
    std::atomic<size_t> references{1};
};

namespace chn::capi {

// Null for null.
inline chn_block *new_handle(BlockPtr block) {
    return block ? new chn_block{std::move(block)} : nullptr;
}

// For a block that is taken from a stream. The handle comes first: a failure after would lose the block.
template <class Pull>
chn_status pull_into_handle(chn_block *&made, const Pull &pull) {
    auto handle = std::make_unique<chn_block>();
    const chn_status status = pull(handle->block);
    if (handle->block) made = handle.release();
    return status;
}

// Columns and types are borrowed, so their handles are the core's own objects.
inline const chn_column *to_handle(const Column *column) {
    return reinterpret_cast<const chn_column *>(column);
}
inline const chn_type *to_handle(const Type *type) {
    return reinterpret_cast<const chn_type *>(type);
}
inline const Column *from_handle(const chn_column *column) {
    return reinterpret_cast<const Column *>(column);
}
inline const Type *from_handle(const chn_type *type) {
    return reinterpret_cast<const Type *>(type);
}

} // namespace chn::capi
