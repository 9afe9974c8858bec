#pragma once

#include "arrow/field.hpp"

namespace chn::arrow {

// `batch` is the batch_field of a block with the same types. Errors count rows from `first_row`.
Owned<ArrowArray> export_block(const Field &batch, const BlockPtr &block, uint64_t first_row);

// Where a stream's blocks come from.
class BlockSource {
public:
    virtual ~BlockSource() = default;
    // Returns CHN_OK with a block, CHN_DONE or CHN_AGAIN; or throws.
    virtual chn_status next(BlockPtr &block) = 0;
};

// `first` gives the schema, and if it has rows the first batch.
ArrowArrayStream export_stream(BlockPtr first, const ExportOptions &options,
                               std::unique_ptr<BlockSource> source);

// Throws what made an exported stream fail, if anything has.
void rethrow_stream_failure(const ArrowArrayStream &stream);

} // namespace chn::arrow
