#include "compress/frame_writer.hpp"

#include "compress/codec.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t largest_plain_frame = size_t{1} << 20;
// A piece this long loses little by a frame of its own, and is then compressed from where it lies.
constexpr size_t smallest_lone_piece = size_t{32} << 10;

} // namespace

struct FrameWriter::State {
    State(const Compression &how, const MemoryPtr &memory)
        : compression(how), plain(memory), joined(memory) {}

    void encode(Bytes bytes, Output &wire) {
        wire.advance(codec.encode(compression, bytes, wire.reserve(frame_bound(bytes.size()))));
    }
    void write_frame(Output &wire);

    Compression compression;
    Output plain;
    Buffer joined;
    Codec codec;
};

void FrameWriter::State::write_frame(Output &wire) {
    Bytes piece = plain.front();
    if (piece.size() >= smallest_lone_piece || piece.size() == plain.pending()) {
        piece = piece.first(std::min(piece.size(), largest_plain_frame));
        encode(piece, wire);
        plain.consume(piece.size());
        return;
    }
    joined.clear();
    while (!piece.empty() && piece.size() < smallest_lone_piece &&
           joined.size() + piece.size() <= largest_plain_frame) {
        joined.append(piece);
        plain.consume(piece.size());
        piece = plain.front();
    }
    encode(joined.bytes(), wire);
}

FrameWriter::FrameWriter(const Compression &compression, const MemoryPtr &memory)
    : state_(std::make_unique<State>(compression, memory)) {}

FrameWriter::~FrameWriter() = default;

Output &FrameWriter::plain() {
    return state_->plain;
}

Task<> FrameWriter::flush(Output &wire) {
    while (state_->plain.pending() != 0) {
        co_await wire.room();
        state_->write_frame(wire);
    }
}

Task<> FrameWriter::drive(Output &wire, const TaskBase &writer) {
    while (!writer.failed()) {
        co_await flush(wire);
        if (!state_->plain.resume()) co_return;
    }
    state_->plain.reset();
}

void FrameWriter::shrink() {
    state_->plain.shrink();
    state_->joined.release();
    state_->codec = {};
}

} // namespace chn
