#include "tcp/receiver.hpp"

#include "tcp/packets/fields.hpp"
#include "tcp/packets/progress.hpp"
#include "tcp/packets/tables_status.hpp"

namespace chn {
namespace {

bool may_come(ServerCode code, Awaited awaited) {
    switch (code) {
    case ServerCode::exception: return true;
    case ServerCode::ssh_challenge: return awaited == Awaited::challenge;
    case ServerCode::hello: return awaited == Awaited::hello;
    case ServerCode::pong: return awaited == Awaited::pong;
    // ClickHouse's own client allows for progress that comes late, after the end of its query.
    case ServerCode::progress: return awaited == Awaited::result || awaited == Awaited::pong;
    case ServerCode::tables_status_response: return awaited == Awaited::tables_status;
    default: return awaited == Awaited::result;
    }
}

std::string_view awaited_name(Awaited awaited) {
    switch (awaited) {
    case Awaited::challenge: return packet_name(ServerCode::ssh_challenge);
    case Awaited::hello: return packet_name(ServerCode::hello);
    case Awaited::pong: return packet_name(ServerCode::pong);
    case Awaited::tables_status: return packet_name(ServerCode::tables_status_response);
    case Awaited::result: break;
    }
    return "a query's result";
}

// The first byte from a port that speaks something else.
void check_greeting(uint8_t first) {
    constexpr uint8_t tls_alert = 0x15;
    constexpr uint8_t tls_handshake = 0x16;
    if (first == 'H') {
        fail(CHN_ERR_PROTOCOL, "the peer answered in HTTP, not in the native protocol: use its native port "
                               "(usually 9000, or 9440 with TLS), or an http:// URL");
    }
    if (first == tls_alert || first == tls_handshake) {
        fail(CHN_ERR_PROTOCOL, "the peer answered in TLS: use a clickhouses:// URL or secure=true, or its "
                               "plain native port (usually 9000)");
    }
    const ServerCode code{first};
    if (code != ServerCode::hello && code != ServerCode::exception && code != ServerCode::ssh_challenge) {
        fail(CHN_ERR_PROTOCOL, "the peer does not speak ClickHouse's native protocol (its first byte is ",
             hex_byte(first), "): check the port, which is usually 9000, or 9440 with TLS");
    }
}

} // namespace

Receiver::Receiver(const SessionConfig &config)
    : format{config.max_revision}, memory_(config.memory), in_(memory_), blocks_(config.limits, memory_) {
    if (config.compression) frames_.emplace(config.limits, memory_, config.compression->threads);
}

void Receiver::commit(size_t count) {
    received_ += count;
    if (chunks_) {
        chunks_->commit(count);
    } else {
        in_.commit(count);
    }
}

void Receiver::begin_chunks() {
    chunks_.emplace(in_, memory_);
    chunks_->adopt_unread();
}

ServerPacket *Receiver::next(Awaited awaited, bool wants_profile_events) {
    wants_profile_events_ = wants_profile_events;
    if (chunks_) chunks_->unwrap();
    if (task_.started()) {
        in_.resume();
    } else {
        if (!has_unread()) return nullptr;
        task_ = read_packet(awaited);
    }
    if (!task_.done()) return nullptr;
    std::exchange(task_, {}).take();
    return &packet_;
}

bool Receiver::framing_complete() {
    if (!chunks_) return true;
    chunks_->unwrap();
    return chunks_->between_packets() || has_unread();
}

void Receiver::return_buffers() {
    in_.shrink();
    if (chunks_) chunks_->shrink();
    if (frames_) frames_->plain().shrink();
}

void Receiver::shrink() {
    // Forgets, too, how far ahead the last column wanted to read.
    if (!has_unread()) in_.reset();
    if (chunks_) chunks_->shrink();
    if (frames_) frames_->shrink();
}

Task<> Receiver::read_packet(Awaited awaited) {
    if (awaited == Awaited::hello || awaited == Awaited::challenge) check_greeting(in_.bytes()[0]);
    const uint64_t number = co_await in_.varuint();
    const ServerCode code = to_server_code(number);
    if (!may_come(code, awaited)) {
        fail(CHN_ERR_PROTOCOL, "the server sent ", packet_name(code), " in place of ", awaited_name(awaited));
    }
    packet_.code = code;

    const Revision revision = format.revision;
    const bool framed = frames_.has_value();
    const bool extras_framed = framed && revision.has(Gate::compressed_logs_and_columns);
    Task<> body;
    switch (code) {
    case ServerCode::data:
    case ServerCode::totals:
    case ServerCode::extremes: body = read_block(framed); break;
    case ServerCode::log:
    case ServerCode::profile_events: body = read_block(extras_framed); break;
    case ServerCode::table_columns: body = read_column_defaults(extras_framed); break;
    case ServerCode::tables_status_response: body = read_status(); break;
    case ServerCode::progress: body = read_progress(in_, packet_.progress, revision); break;
    case ServerCode::profile_info: body = read_profile_info(in_, packet_.profile, revision); break;
    case ServerCode::exception:
        packet_.exceptions.clear();
        body = read_exception(in_, packet_.exceptions);
        break;
    case ServerCode::hello:
        packet_.hello = std::make_unique<ServerHello>();
        body = read_server_hello(in_, *packet_.hello, revision);
        break;
    case ServerCode::time_zone_update:
    case ServerCode::ssh_challenge:
        packet_.text = co_await read_field(in_, "a time zone or a challenge");
        co_return;
    default: co_return;
    }
    co_await body;
}

Task<> Receiver::read_block(bool framed) {
    const uint64_t name_size = co_await in_.varuint();
    check_field("a block's table name", name_size, max_name_bytes);
    co_await in_.need(name_size);
    in_.consume(name_size);
    if (framed) co_await frames_->read_frame(in_);
    // Profile events are most of the answer to a small query.
    const bool wanted = packet_.code != ServerCode::profile_events || wants_profile_events_;
    if (!wanted && blocks_.try_skip(framed ? frames_->plain() : in_, format)) {
        packet_.block = nullptr;
        if (framed) check_frames_end();
    } else if (framed) {
        packet_.block = co_await blocks_.read_framed(in_, *frames_, format);
        check_frames_end();
    } else {
        packet_.block = co_await blocks_.read(in_, format);
    }
}

Task<> Receiver::read_column_defaults(bool framed) {
    TableColumns columns;
    Task<> body = read_table_columns(framed ? frames_->plain() : in_, columns);
    if (framed) {
        co_await frames_->drive(in_, body);
    }
    co_await body;
    if (framed) check_frames_end();
    packet_.text = std::move(columns.description);
}

Task<> Receiver::read_status() {
    std::vector<TableStatus> tables;
    co_await read_tables_status(in_, tables, format.revision);
    packet_.block = tables_status_block(tables, memory_);
}

void Receiver::check_frames_end() {
    const size_t extra = frames_->plain().available();
    if (extra == 0) return;
    fail(CHN_ERR_PROTOCOL, "the last compression frame of a ", packet_name(packet_.code), " packet holds ",
         extra, " bytes too many");
}

} // namespace chn
