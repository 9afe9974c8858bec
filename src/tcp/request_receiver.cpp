#include "tcp/request_receiver.hpp"

#include "tcp/packets/read_tasks.hpp"

namespace chn {
namespace {

bool may_be_sent(ClientCode code, Expecting expected) {
    const bool is_idle = expected == Expecting::request || expected == Expecting::request_or_late_rows;
    switch (code) {
    case ClientCode::hello: return expected == Expecting::hello;
    // It may cross the end of the answer.
    case ClientCode::cancel: return expected != Expecting::hello;
    case ClientCode::ping: return is_idle || expected == Expecting::rows;
    case ClientCode::query:
    case ClientCode::ignored_part_uuids:
    case ClientCode::tables_status_request: return is_idle;
    case ClientCode::scalar: return expected == Expecting::external_data;
    case ClientCode::data:
        return expected == Expecting::external_data || expected == Expecting::rows ||
               expected == Expecting::request_or_late_rows;
    default: return false;
    }
}

void check_first_byte(uint8_t first) {
    constexpr uint8_t tls_handshake = 0x16;
    if (first == static_cast<uint8_t>(ClientCode::hello)) return;
    if (first == tls_handshake) fail(CHN_ERR_PROTOCOL, "the client speaks TLS, and this port does not");
    fail(CHN_ERR_PROTOCOL, "the client does not speak ClickHouse's native protocol (its first byte is ",
         hex_byte(first), first >= 'A' && first <= 'Z' ? ", as in HTTP)" : ")");
}

} // namespace

ClientPacket *RequestReceiver::next(Expecting expected) {
    return advance([&] { return read_packet(expected); }) ? &packet_ : nullptr;
}

bool RequestReceiver::next_addendum(Addendum &addendum) {
    return advance([&] { return read_addendum(in_, addendum, format.revision); });
}

Task<> RequestReceiver::read_packet(Expecting expected) {
    if (expected == Expecting::hello) check_first_byte(in_.bytes()[0]);
    const uint64_t number = co_await in_.varuint();
    const ClientCode code = to_client_code(number);
    if (!may_be_sent(code, expected))
        fail(CHN_ERR_PROTOCOL, "the client sent ", packet_name(code), " out of turn");
    packet_.code = code;

    Task<> body;
    switch (code) {
    case ClientCode::hello: body = read_client_hello(in_, packet_.hello); break;
    case ClientCode::query:
        packet_.request = {};
        packet_.envelope = {};
        body = read_query(in_, packet_.request, packet_.envelope, format.revision, own_revision);
        break;
    case ClientCode::data:
    case ClientCode::scalar: body = read_block(packet_, packet_name(code), frames_.has_value()); break;
    case ClientCode::tables_status_request:
        packet_.tables_status = {};
        body = read_tables_status_request(in_, packet_.tables_status, false);
        break;
    case ClientCode::ignored_part_uuids: body = read_part_uuids(in_, packet_.ignored_parts); break;
    default: co_return;
    }
    co_await body;
}

} // namespace chn
