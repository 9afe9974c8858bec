#include "tcp/sender.hpp"

#include "tcp/chunks.hpp"

namespace chn {

Sender::Sender(const SessionConfig &config)
    : trace_(config.trace), wire_(config.memory), unchunked_(config.memory), encodings_(config.encodings) {
    if (config.compression) frames_.emplace(*config.compression, config.memory);
    encodings_.detached = false;
}

Output &Sender::begin_packet(ClientCode code) {
    trace_(CHN_TRACE_SENT, packet_name(code));
    write_code(packet(), code);
    return packet();
}

void Sender::end_packet() {
    if (!chunked_) return;
    while (unchunked_.pending() != 0) write_chunk(wire_, unchunked_);
    end_chunks(wire_);
}

void Sender::send_bare(ClientCode code) {
    begin_packet(code);
    end_packet();
}

void Sender::send_rows(OutgoingBlock rows) {
    task_ = write_data(ClientCode::data, "", std::move(rows));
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

Task<> Sender::write_data(ClientCode code, std::string_view name, OutgoingBlock outgoing) {
    Output &out = begin_packet(code);
    out.string(name);
    Task<> body = frames_ ? write_framed_block(out, *frames_, std::move(outgoing), format, encodings_)
                          : write_block(out, std::move(outgoing), format, encodings_);
    co_await body;
    co_await out.room();
    end_packet();
}

Task<> Sender::write_externals(RequestPtr request) {
    const size_t scalars = request->scalars.size();
    for (size_t i = 0; i < scalars + request->tables.size(); i++) {
        const NamedBlock &named = i < scalars ? request->scalars[i] : request->tables[i - scalars];
        const ClientCode code = i < scalars ? ClientCode::scalar : ClientCode::data;
        Task<> data = write_data(code, named.name, {named.block, {}});
        co_await data;
    }
}

} // namespace chn
