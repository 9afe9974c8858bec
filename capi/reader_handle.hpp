#pragma once

#include "arrow/options.hpp"
#include "columns/block.hpp"

#include <chnative/stream.h>

namespace chn::capi {

// chn_reader_next for the rest of the C API: a failure is thrown.
chn_status next_block(chn_reader &reader, BlockPtr &block);

const arrow::ExportOptions &arrow_options(const chn_reader &reader);

} // namespace chn::capi
