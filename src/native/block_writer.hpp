#pragma once

#include "base/output.hpp"
#include "columns/block.hpp"
#include "compress/frame_writer.hpp"
#include "native/format.hpp"

namespace chn {

struct OutgoingBlock {
    BlockPtr block;
    // Empty, or for each column an interchangeable type to send it as, such as the one in an insert's schema.
    // If that has no LowCardinality in it, the column's dictionaries are expanded.
    std::vector<TypePtr> types;
};

// Encodes a block, borrowing its large buffers. The same block always gives the same bytes.
Task<> write_block(Output &out, OutgoingBlock outgoing, Format format, Encodings encodings);
Task<> write_framed_block(Output &wire, FrameWriter &frames, OutgoingBlock outgoing, Format format,
                          Encodings encodings);

// The block with no columns that ends a client's data.
void write_empty_block(Output &out, Format format);

// Matches a block's columns to a schema's by name. Fails with CHN_ERR_TYPE, naming the column, if one is
// missing, repeated, not in the schema or of another type.
OutgoingBlock match_schema(BlockPtr block, const Block &schema);

} // namespace chn
