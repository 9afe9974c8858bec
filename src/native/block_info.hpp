#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"
#include "base/output.hpp"
#include "base/revision.hpp"
#include "columns/block.hpp"

namespace chn {

Task<> read_block_info(Input &in, BlockInfo &info, Budget &budget);
void write_block_info(Output &out, const BlockInfo &info, Revision revision);

} // namespace chn
