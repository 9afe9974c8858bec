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
