#include "compress/frame_reader.hpp"

#include "base/error.hpp"
#include "compress/codec.hpp"
#include "compress/read_ahead.hpp"

#include <algorithm>

namespace chn {

struct FrameReader::State {
    State(const Limits &frame_limits, const MemoryPtr &memory, unsigned threads)
        : limits(frame_limits), plain(memory), ahead(frame_limits, memory, threads) {}

    void unpack(Bytes frame, const FrameHeader &header);

    Limits limits;
    Input plain;
    Codec codec;
    ReadAhead ahead;
};

void FrameReader::State::unpack(Bytes frame, const FrameHeader &header) {
    if (!checksum_matches(frame)) {
        fail(CHN_ERR_CHECKSUM, "the checksum of a compression frame of ", frame.size(),
             " bytes does not match: the data was damaged");
    }
    // A few bytes of ZSTD can claim any size, so room is added only as their output proves too large for it.
    size_t room = header.plain_size;
    if (header.method == FrameMethod::zstd)
        room = std::min(room, std::max(Input::trusted_size, 4 * frame.size()));
    Decoded outcome = codec.decode(frame, plain.claim(room));
    while (outcome == Decoded::needs_room && room < header.plain_size) {
        room = std::min(4 * room, header.plain_size);
        outcome = codec.decode(frame, plain.claim(room));
    }
    if (outcome != Decoded::whole || room != header.plain_size) {
        fail(CHN_ERR_FORMAT, "a compression frame is malformed: its ",
             header.method == FrameMethod::zstd ? "ZSTD" : "LZ4", " data does not decompress to the ",
             header.plain_size, " bytes that it claims");
    }
    plain.commit_claim(room);
}

FrameReader::FrameReader(const Limits &limits, const MemoryPtr &memory, unsigned threads)
    : state_(std::make_unique<State>(limits, memory, threads)) {}

FrameReader::~FrameReader() = default;

Input &FrameReader::plain() {
    return state_->plain;
}

Task<> FrameReader::read_frame(Input &wire) {
    co_await wire.need(FrameHeader::size);
    const FrameHeader header = FrameHeader::peek(wire.bytes().data());
    header.check(state_->limits);
    const size_t read_ahead = state_->ahead.bytes_wanted_after(header);
    co_await wire.need(header.frame_size, read_ahead);
    if (!state_->ahead.deliver(wire, state_->plain, state_->codec)) {
        state_->unpack(wire.bytes().first(header.frame_size), header);
    }
    wire.consume(header.frame_size);
}

Task<> FrameReader::drive(Input &wire, const TaskBase &reader) {
    while (!reader.done()) {
        if (state_->plain.resume()) continue;
        co_await read_frame(wire);
    }
}

void FrameReader::shrink() {
    state_->plain.shrink();
    state_->ahead.stop();
    state_->codec = {};
}

} // namespace chn
