#include "tcp/packet_input.hpp"

#include "tcp/packets/fields.hpp"

namespace chn {

PacketInput::PacketInput(const SessionConfig &config)
    : format{config.max_revision}, memory_(config.memory), in_(memory_), limits_(config.limits),
      blocks_(limits_, memory_) {}

void PacketInput::set_compression(const std::optional<Compression> &compression) {
    if (!compression) return frames_.reset();
    if (frames_ && frame_threads_ == compression->threads) return;
    frames_.emplace(limits_, memory_, compression->threads);
    frame_threads_ = compression->threads;
}

void PacketInput::commit(size_t count) {
    received_ += count;
    if (chunks_) {
        chunks_->commit(count);
    } else {
        in_.commit(count);
    }
}

void PacketInput::begin_chunks() {
    chunks_.emplace(in_, memory_);
    chunks_->adopt_unread();
}

bool PacketInput::framing_complete() {
    if (!chunks_) return true;
    chunks_->unwrap();
    return chunks_->between_packets() || has_unread();
}

void PacketInput::return_buffers() {
    in_.shrink();
    if (chunks_) chunks_->shrink();
    if (frames_) frames_->plain().shrink();
}

void PacketInput::shrink() {
    // Forgets, too, how far ahead the last column wanted to read.
    if (!has_unread()) in_.reset();
    if (chunks_) chunks_->shrink();
    if (frames_) frames_->shrink();
}

Task<> PacketInput::read_block(NamedBlock &named, std::string_view packet, bool framed, bool wanted) {
    const uint64_t name_size = co_await in_.varuint();
    check_field("a block's table name", name_size, max_name_bytes);
    co_await in_.need(name_size);
    named.name = as_text(in_.bytes().first(name_size));
    in_.consume(name_size);
    if (framed) co_await frames_->read_frame(in_);
    if (!wanted && blocks_.try_skip(framed ? frames_->plain() : in_, format)) {
        named.block = nullptr;
    } else if (framed) {
        named.block = co_await blocks_.read_framed(in_, *frames_, format);
    } else {
        named.block = co_await blocks_.read(in_, format);
    }
    if (framed) check_frames_end(packet);
}

void PacketInput::check_frames_end(std::string_view packet) {
    const size_t extra = frames_->plain().available();
    if (extra == 0) return;
    fail(CHN_ERR_PROTOCOL, "the last compression frame of a ", packet, " packet holds ", extra,
         " bytes too many");
}

} // namespace chn
