#include "tcp/receiver.hpp"

#include "tcp/packets/fields.hpp"
#include "tcp/packets/progress.hpp"
#include "tcp/packets/read_tasks.hpp"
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

ServerPacket *Receiver::next(Awaited awaited, bool wants_profile_events) {
    wants_profile_events_ = wants_profile_events;
    return advance([&] { return read_packet(awaited); }) ? &packet_ : nullptr;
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
    case ServerCode::extremes: body = read_block(packet_, packet_name(code), framed); break;
    case ServerCode::log: body = read_block(packet_, packet_name(code), extras_framed); break;
    // These are most of the answer to a small query.
    case ServerCode::profile_events:
        body = read_block(packet_, packet_name(code), extras_framed, wants_profile_events_);
        break;
    case ServerCode::part_uuids: body = read_uuids(); break;
    case ServerCode::read_task_request: packet_.task = file_request(memory_); co_return;
    case ServerCode::announcement:
        packet_.task = {};
        body = read_announcement(in_, packet_.task, replicas_version, memory_);
        break;
    case ServerCode::merge_tree_read_task_request:
        packet_.task = {};
        body = read_ranges_request(in_, packet_.task, replicas_version, memory_);
        break;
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

Task<> Receiver::read_column_defaults(bool framed) {
    TableColumns columns;
    Task<> body = read_table_columns(framed ? frames_->plain() : in_, columns);
    if (framed) {
        co_await frames_->drive(in_, body);
    }
    co_await body;
    if (framed) check_frames_end(packet_name(packet_.code));
    packet_.text = std::move(columns.description);
}

Task<> Receiver::read_uuids() {
    std::vector<Uuid> uuids;
    co_await read_part_uuids(in_, uuids);
    packet_.block = part_uuids_block(uuids, memory_);
}

Task<> Receiver::read_status() {
    std::vector<TableStatus> tables;
    co_await read_tables_status(in_, tables, format.revision);
    packet_.block = tables_status_block(tables, memory_);
}

} // namespace chn
