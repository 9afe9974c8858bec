#pragma once

#include "native/block_reader.hpp"

namespace chn {

struct StreamShape {
    Format format;
    bool framed = false;
};

// Blocks from a Native file or stream, with no I/O: ask for a block, and bring bytes until there is one.
class StreamReader {
public:
    StreamReader(StreamShape shape, const Limits &limits, const MemoryPtr &memory, unsigned threads = 0);

    // The next block that has columns, or null if more bytes are needed.
    BlockPtr next();

    MutableBytes space();
    void commit(size_t count);

    // At the end of the bytes: fails if that is inside a block.
    void finish() const;

private:
    Task<BlockPtr> read_block();

    StreamShape shape_;
    Input wire_;
    FrameReader frames_;
    BlockReader blocks_;
    Task<BlockPtr> task_;
    uint64_t blocks_read_ = 0;
    uint64_t bytes_read_ = 0;
};

} // namespace chn
