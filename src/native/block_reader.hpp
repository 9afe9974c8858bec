#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"
#include "columns/block.hpp"
#include "compress/frame_reader.hpp"
#include "native/format.hpp"
#include "native/type_cache.hpp"

namespace chn {

// Decodes and validates blocks, one at a time. It must outlive its tasks.
class BlockReader {
public:
    BlockReader(const Limits &limits, MemoryPtr memory) : limits_(limits), memory_(std::move(memory)) {}

    Task<BlockPtr> read(Input &in, Format format);

    // Drops a block that nobody wants, if that takes no waiting and no decoding. If not, read it.
    bool try_skip(Input &in, Format format) const;

    // A block in compression frames. In a packet, the block must end where a frame does; check that
    // frames.plain() is then empty.
    Task<BlockPtr> read_framed(Input &wire, FrameReader &frames, Format format);

private:
    Limits limits_;
    MemoryPtr memory_;
    TypeCache types_;
};

} // namespace chn
