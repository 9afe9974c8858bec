#pragma once

#include "tcp/packet_input.hpp"
#include "tcp/packets/codes.hpp"
#include "tcp/packets/hello.hpp"
#include "tcp/packets/query.hpp"
#include "tcp/packets/tables_status.hpp"

namespace chn {

// The code says which of the other members is filled in.
struct ClientPacket : NamedBlock {
    ClientCode code = ClientCode::hello;
    ClientHello hello;
    Request request;
    QueryEnvelope envelope;
    TablesStatusRequest tables_status;
    std::vector<Uuid> ignored_parts;
};

// What a server is waiting for, which decides the packets that may come.
enum class Expecting : uint8_t {
    hello,
    request,
    request_or_late_rows, // of an insert that has failed
    external_data,
    rows,
    cancel,
};

// Turns a client's bytes into packets, one at a time.
class RequestReceiver : public PacketInput {
public:
    using PacketInput::PacketInput;

    // Gives the next packet, or null if it needs more bytes. It is the caller's until the next call.
    ClientPacket *next(Expecting expected);
    // Returns true once it is whole. It has no code, and comes before any chunk.
    bool next_addendum(Addendum &addendum);

    Revision own_revision; // the one that the client was told, by which it encodes settings

private:
    Task<> read_packet(Expecting expected);

    ClientPacket packet_;
};

} // namespace chn
