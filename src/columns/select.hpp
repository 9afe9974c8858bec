#pragma once

#include "columns/block.hpp"

#include <span>

namespace chn {

// Some of a block's columns, with its context. They share its buffers.
BlockPtr select_columns(const BlockPtr &source, std::span<const size_t> positions);

} // namespace chn
