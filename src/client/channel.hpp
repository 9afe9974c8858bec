#pragma once

// One logged-in session with one server, and the transports under it. This is what a pool keeps.
//
// A call that takes a Wait does not block: if it cannot finish, it adds what it is waiting for. After a
// failure, the channel can only be destroyed unless has_survived().

#include "client/transport_stack.hpp"
#include "session/link.hpp"

namespace chn {

// Who answered. It outlives the channel, for the texts that the C API has lent out.
struct Peer {
    ServerInfo server;
    std::string address;
};

class Channel {
public:
    // Starts to connect.
    Channel(ClientContextPtr context, const Host &host, const Address &address, int64_t connect_timeout_ms);
    Channel(ClientContextPtr context, std::unique_ptr<Transport> own_transport);
    Channel(const Channel &) = delete;
    Channel &operator=(const Channel &) = delete;
    // In mid-operation, resets the connection.
    ~Channel();

    // TCP, TLS and the login. Returns true once all are done.
    bool open(Instant now, Wait &wait);
    bool is_connecting() const { return transports_.is_connecting(); }

    // Reads a dropped operation to its end, and pings if one is required. Returns true once the channel is
    // idle.
    bool catch_up(Instant now, Wait &wait);
    void require_ping() { needs_ping_ = true; }
    // Gives catch_up() its full time again: the time for which nobody listened does not count.
    void restart_catching_up() { catch_up_deadline_.reset(); }

    // For HTTP, replaces a socket that the peer has closed or soon will. Returns true once there is a sound
    // one.
    bool renew_socket(Instant now, Wait &wait);

    // These need an idle channel, and send what they can at once.
    void start_query(const std::shared_ptr<Request> &request, std::shared_ptr<QueryState> state);
    void start_ping();
    void start_tables_status(std::vector<TableName> tables);

    // With `may_block`, it may wait in the socket for Socket::longest_block_ms at a time.
    Step step(Instant now, int32_t mask, Wait &wait, bool may_block = false);
    // Spares the read that follows a request too closely to find anything.
    void skip_next_receive();

    const Session &session() const { return *session_; }
    void write_block(OutgoingBlock rows);
    void write_end() { session_->write_end(); }
    void answer_task(const BlockPtr &answer) { session_->answer_task(answer); }

    // While the caller pauses in mid-operation: moves some bytes, so that an HTTP server does not give up.
    void keep_alive();

    // Asks the server to stop the operation. If it returns false, the channel must be destroyed.
    bool drop_operation();
    // After a failure: whether another operation can follow.
    bool has_survived() const;

    bool is_idle() const { return state_ == State::idle; }
    bool is_draining() const { return state_ == State::draining; }
    // Whether an idle channel's peer has closed it, or sent something unasked.
    bool has_unexpected_input() const { return socket() != nullptr && socket()->readable(); }
    // Whether the operation has received so much that the server could block on us if we stopped reading.
    bool is_streaming() const;
    // Whether another user could have it: its session is as it was opened, and the server will be done with
    // the last operation even if nobody reads any more.
    bool can_be_reused(Instant now);
    bool speaks_http() const { return context_->speaks_http(); }

    const std::shared_ptr<const Peer> &peer() const { return peer_; }
    // Null on the caller's own transport.
    DescriptorPtr descriptor() const { return socket() != nullptr ? socket()->descriptor() : nullptr; }
    Instant opened_at() const { return opened_at_; }
    Instant idle_since() const { return idle_since_; }

private:
    enum class State : uint8_t { logging_in, idle, running, draining, pinging };

    const Socket *socket() const { return transports_.socket(); }
    uint64_t bytes_in_operation() const {
        return socket() != nullptr ? socket()->bytes_received() - received_before_ : 0;
    }
    bool open_link(Instant now, Wait &wait);
    void reconnect();
    void begin(State state);
    void become_idle(Instant now);
    void end_by_reset(bool reset);

    ClientContextPtr context_;
    Host host_;
    ProcessStamp process_;
    State state_ = State::logging_in;

    std::unique_ptr<Session> session_;
    TransportStack transports_;
    std::optional<Link> link_; // while the transports are open
    std::shared_ptr<const Peer> peer_;

    std::optional<Instant> catch_up_deadline_;
    Instant opened_at_ = 0;
    Instant idle_since_ = 0;
    uint64_t received_before_ = 0;
    bool gave_rows_ = false;
    bool needs_ping_ = false;
    const bool signs_queries_ = context_->has_cluster_secret();
};

using ChannelPtr = std::unique_ptr<Channel>;

// Longer than this for a dropped query to end, and a new connection is the quicker way.
inline constexpr int64_t longest_drain_for_reuse_ms = 20;

} // namespace chn
