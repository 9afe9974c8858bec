#pragma once

// A native session and its link, driven to the end of each operation with none of the client's code.

#include "os/socket.hpp"
#include "session/link.hpp"

namespace chn::test {

// The other end of a conversation, and its clock.
class Peer : public Transport {
public:
    // Waits as `step` asks, and returns the time.
    virtual Instant wait(const Step &step) = 0;
};

// What a server sent, each part with the count of the client's bytes that came before it.
struct Recording {
    struct Part {
        size_t after_sent = 0;
        size_t end = 0;
    };
    std::string bytes;
    std::vector<Part> parts;
};

// A real server on a loopback socket. Its clock stands still, so only a wait of minutes fails.
class RealPeer final : public Peer {
public:
    // `variable` names the server, as for server_url().
    explicit RealPeer(const char *variable);
    RealPeer(const RealPeer &) = delete;
    RealPeer &operator=(const RealPeer &) = delete;

    Received receive(ReceiveSpace space) override;
    size_t send(std::span<const Bytes> pieces) override;
    Instant wait(const Step &step) override;

    Recording recording;

private:
    void wait_for(int32_t wants) const;

    Socket socket_;
    size_t sent_ = 0;
};

// Plays a recording back. Its clock jumps to each deadline, so a stall takes no time.
class ReplayPeer final : public Peer {
public:
    enum class Ending : uint8_t { close, stall };

    // Gives only the first `size` bytes, and at most `most` of them at a time.
    ReplayPeer(const Recording &recording, size_t size, Ending ending, size_t most = SIZE_MAX)
        : recording_(recording), size_(size), most_(most), ending_(ending) {}

    Received receive(ReceiveSpace space) override;
    size_t send(std::span<const Bytes> pieces) override;
    Instant wait(const Step &step) override;

    size_t room = SIZE_MAX; // the bytes that it will still take
    size_t sent = 0;
    Instant now = 0;

private:
    const Recording &recording_;
    size_t size_;
    size_t most_;
    Ending ending_;
    size_t given_ = 0;
};

struct Answer {
    std::vector<Event> events;
    std::shared_ptr<QueryState> state = std::make_shared<QueryState>();

    // The first column of all the data, which must be UInt64.
    std::vector<uint64_t> numbers() const;
    size_t count(chn_event kind) const;
};

class Conversation {
public:
    static constexpr LinkTimeouts timeouts{10'000, 200'000, 300'000};

    // Logs in.
    Conversation(Peer &peer, const SessionConfig &config);

    Answer query(std::string sql, std::vector<Setting> settings = {});
    Answer insert(std::string sql, const std::vector<BlockPtr> &blocks);
    void ping();

    Answer start(Request request);
    // Gathers events up to the first of kind `stop`, or to the operation's end.
    void pull(Answer &answer, chn_event stop = 0);

    Session &session() { return *session_; }

private:
    Peer &peer_;
    std::unique_ptr<Session> session_;
    Link link_;
    Instant now_ = 0;
};

// The columns `n UInt64` and `s String`, both counting from `first`.
BlockPtr counting_block(uint64_t first, uint64_t rows);

// The error that `action` throws, or one with the status CHN_OK.
template <class Action>
Error error_of(const Action &action) {
    try {
        action();
    } catch (const Error &error) {
        return error;
    }
    return {CHN_OK, "no error"};
}

} // namespace chn::test
