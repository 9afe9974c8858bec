#include "tcp/chunks.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace chn {

ReceiveSpace ChunkReader::space() {
    if (chunk_left_ == 0 || framed_.available() != 0) {
        offered_ = 0;
        return framed_.space();
    }
    const auto [direct, staging] = payload_.space();
    offered_ = std::min(chunk_left_, direct.size() + staging.size());
    if (direct.empty() && offered_ == chunk_left_) return {staging.first(offered_), framed_.space().staging};
    if (offered_ <= direct.size()) return {direct.first(offered_), framed_.space().staging};
    return {direct, staging.first(offered_ - direct.size())};
}

void ChunkReader::commit(size_t count) {
    const size_t inside = std::min(count, offered_);
    payload_.commit(inside);
    chunk_left_ -= inside;
    framed_.commit(count - inside);
}

void ChunkReader::unwrap() {
    while (framed_.available() >= (chunk_left_ == 0 ? sizeof(uint32_t) : 1)) {
        if (chunk_left_ != 0) {
            const size_t count = std::min(chunk_left_, framed_.available());
            payload_.feed(framed_.bytes().first(count));
            framed_.consume(count);
            chunk_left_ -= count;
            continue;
        }
        chunk_left_ = load<uint32_t>(framed_.bytes().data());
        framed_.consume(sizeof(uint32_t));
        if (chunk_left_ == 0 && !in_packet_) fail(CHN_ERR_PROTOCOL, "the peer sent a packet with no chunks");
        in_packet_ = chunk_left_ != 0;
    }
}

void ChunkReader::adopt_unread() {
    framed_.feed(payload_.bytes());
    payload_.consume(payload_.available());
}

void write_chunk(Output &wire, Output &packet) {
    if (packet.pending() == 0) return;
    if (packet.pending() <= UINT32_MAX) {
        wire.fixed(static_cast<uint32_t>(packet.pending()));
        packet.move_to(wire);
        return;
    }
    // More than a size can count is copied out piecemeal, until the rest fits.
    const Bytes piece = packet.front().first(std::min(packet.front().size(), Output::high_water));
    wire.fixed(static_cast<uint32_t>(piece.size()));
    wire.write(piece);
    packet.consume(piece.size());
}

} // namespace chn
