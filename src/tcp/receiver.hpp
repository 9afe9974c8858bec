#pragma once

#include "native/block_reader.hpp"
#include "tcp/chunks.hpp"
#include "tcp/packets/codes.hpp"
#include "tcp/packets/exception.hpp"
#include "tcp/packets/hello.hpp"
#include "tcp/packets/table_columns.hpp"

namespace chn {

// The code says which of the other members is filled in.
struct ServerPacket {
    ServerCode code = ServerCode::hello;
    BlockPtr block; // TablesStatusResponse too
    Progress progress;
    ProfileInfo profile;
    std::string text; // TableColumns, TimezoneUpdate, SSHChallenge
    std::vector<ServerException> exceptions;
    std::unique_ptr<ServerHello> hello;
};

// What a session is waiting for, which decides the packets that may come.
enum class Awaited : uint8_t { challenge, hello, pong, tables_status, result };

// Turns the server's bytes into packets, one at a time.
class Receiver {
public:
    explicit Receiver(const SessionConfig &config);

    ReceiveSpace space() { return chunks_ ? chunks_->space() : in_.space(); }
    void commit(size_t count);

    // Gives the next packet, or null if it needs more bytes. It is the caller's until the next call.
    // Unless they are wanted, ProfileEvents may come without their block.
    ServerPacket *next(Awaited awaited, bool wants_profile_events);

    // The revision starts as the highest that the client offers.
    Format format;
    void begin_chunks();

    // Whether the end of the last packet's chunks has come too.
    bool framing_complete();
    bool has_unread() const { return in_.available() != 0; }
    uint64_t bytes_received() const { return received_; }
    // Cheap enough for the end of every operation: the next one takes them from the free list again.
    void return_buffers();
    void shrink();

private:
    Task<> read_packet(Awaited awaited);
    Task<> read_block(bool framed);
    Task<> read_column_defaults(bool framed);
    Task<> read_status();
    void check_frames_end();

    MemoryPtr memory_;
    Input in_;
    std::optional<ChunkReader> chunks_;
    std::optional<FrameReader> frames_;
    BlockReader blocks_;
    ServerPacket packet_;
    uint64_t received_ = 0;
    bool wants_profile_events_ = true;
    Task<> task_;
};

} // namespace chn
