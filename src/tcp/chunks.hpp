#pragma once

// Chunked framing: a packet is one or more chunks, each after its 32-bit size, and then a size of zero.

#include "base/input.hpp"
#include "base/output.hpp"

namespace chn {

// Takes the framing off the bytes that are received for an Input.
class ChunkReader {
public:
    ChunkReader(Input &payload, MemoryPtr memory) : payload_(payload), framed_(std::move(memory)) {}

    // Bytes that are known to be inside a chunk land in the payload's own space, and are not copied.
    ReceiveSpace space();
    void commit(size_t count);

    // Passes on the payload of the bytes that did not.
    void unwrap();

    // Takes bytes that were received before the framing began.
    void adopt_unread();

    bool between_packets() const { return !in_packet_; }
    void shrink() { framed_.shrink(); }

private:
    Input &payload_;
    Input framed_;
    size_t chunk_left_ = 0;
    size_t offered_ = 0; // of the payload's space, in the last space()
    bool in_packet_ = false;
};

// Moves pending bytes of `packet` to `wire` as one chunk, which borrows the large pieces.
void write_chunk(Output &wire, Output &packet);

inline void end_chunks(Output &wire) {
    wire.fixed<uint32_t>(0);
}

} // namespace chn
