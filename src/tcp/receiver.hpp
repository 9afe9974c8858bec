#pragma once

#include "tcp/packet_input.hpp"
#include "tcp/packets/codes.hpp"
#include "tcp/packets/exception.hpp"
#include "tcp/packets/hello.hpp"
#include "tcp/packets/table_columns.hpp"

namespace chn {

// The code says which of the other members is filled in. TablesStatusResponse and PartUUIDs have a block too.
struct ServerPacket : NamedBlock {
    ServerCode code = ServerCode::hello;
    Progress progress;
    ProfileInfo profile;
    std::string text; // TableColumns, TimezoneUpdate, SSHChallenge
    std::vector<ServerException> exceptions;
    std::unique_ptr<ServerHello> hello;
    ReadTask task;
};

// What a session is waiting for, which decides the packets that may come.
enum class Awaited : uint8_t { challenge, hello, pong, tables_status, result };

// Turns the server's bytes into packets, one at a time.
class Receiver : public PacketInput {
public:
    using PacketInput::PacketInput;

    // Gives the next packet, or null if it needs more bytes. It is the caller's until the next call.
    // Unless they are wanted, ProfileEvents may come without their block.
    ServerPacket *next(Awaited awaited, bool wants_profile_events);

    uint64_t replicas_version = oldest_parallel_replicas_version;

private:
    Task<> read_packet(Awaited awaited);
    Task<> read_column_defaults(bool framed);
    Task<> read_uuids();
    Task<> read_status();

    ServerPacket packet_;
    bool wants_profile_events_ = true;
};

} // namespace chn
