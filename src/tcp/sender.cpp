#include "tcp/sender.hpp"

#include "tcp/chunks.hpp"

namespace chn {

Sender::Sender(const SessionConfig &config)
    : encodings(config.encodings.for_peer()), trace_(config.trace), memory_(config.memory), wire_(memory_),
      unchunked_(memory_) {}

void Sender::set_compression(const std::optional<Compression> &compression) {
    if (compression == compression_) return;
    compression_.reset();
    frames_.reset();
    marker_.clear();
    if (compression) frames_.emplace(*compression, memory_);
    compression_ = compression;
}

void Sender::end_packet() {
    if (!chunked_) return;
    while (unchunked_.pending() != 0) write_chunk(wire_, unchunked_);
    end_chunks(wire_);
}

void Sender::send_block(ServerCode code, BlockPtr block) {
    const bool is_extra = code == ServerCode::log || code == ServerCode::profile_events;
    begin_packet(code);
    task_ = write_data("", {std::move(block), {}}, is_extra ? frames_extras() : frames_.has_value());
}

void Sender::send_table_columns(const TableColumns &columns) {
    Output &out = begin_packet(ServerCode::table_columns);
    write_table_columns(frames_extras() ? frames_->plain() : out, columns);
    task_ = write_frames();
}

void Sender::send_rows(OutgoingBlock rows) {
    begin_packet(ClientCode::data);
    task_ = write_data("", std::move(rows), frames_.has_value());
}

void Sender::send_externals(RequestPtr request) {
    if (!request->scalars.empty() || !request->tables.empty()) task_ = write_externals(std::move(request));
    send_marker();
}

void Sender::send_marker() {
    marker_due_ = busy();
    if (marker_due_) return;
    if (marker_.empty()) encode_marker();
    begin_packet(ClientCode::data).write(marker_.bytes());
    end_packet();
}

void Sender::encode_marker() {
    Output body;
    body.string("");
    write_empty_block(frames_ ? frames_->plain() : body, format);
    // So few bytes never wait for room.
    if (frames_) frames_->flush(body).take();
    body.move_to(marker_);
}

void Sender::pump() {
    while (busy()) {
        if (task_.done()) {
            std::exchange(task_, {}).take();
            if (marker_due_) send_marker();
        } else if (wire_.pending() != 0) {
            return;
        } else if (chunked_ && unchunked_.pending() != 0) {
            write_chunk(wire_, unchunked_);
        } else if (!packet().resume()) {
            return;
        }
    }
}

void Sender::shrink() {
    wire_.shrink();
    unchunked_.shrink();
    if (frames_) frames_->shrink();
}

Task<> Sender::write_frames() {
    if (frames_) {
        co_await frames_->flush(packet());
    }
    co_await packet().room();
    end_packet();
}

Task<> Sender::write_data(std::string_view name, OutgoingBlock outgoing, bool framed) {
    Output &out = packet();
    out.string(name);
    Task<> body = framed ? write_framed_block(out, *frames_, std::move(outgoing), format, encodings)
                         : write_block(out, std::move(outgoing), format, encodings);
    co_await body;
    co_await out.room();
    end_packet();
}

Task<> Sender::write_externals(RequestPtr request) {
    const size_t scalars = request->scalars.size();
    for (size_t i = 0; i < scalars + request->tables.size(); i++) {
        const NamedBlock &named = i < scalars ? request->scalars[i] : request->tables[i - scalars];
        begin_packet(i < scalars ? ClientCode::scalar : ClientCode::data);
        Task<> data = write_data(named.name, {named.block, {}}, frames_.has_value());
        co_await data;
    }
}

} // namespace chn
