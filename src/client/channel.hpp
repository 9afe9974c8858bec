#pragma once

#include "client/origin.hpp"
#include "http/tunnel.hpp"
#include "os/socket.hpp"
#include "os/wait.hpp"

namespace chn {

// Who answered. It outlives the channel, for the texts that the C API has lent out.
struct Peer {
    ServerInfo server;
    std::string address;
};

// One session with one server, and the bytes under it. This is what a pool keeps.
//
// A call that takes a Wait never blocks: if it cannot finish, it adds what it is waiting for. After a failure
// that lacks connection_alive, the channel can only be destroyed.
class Channel {
public:
    // Starts to connect.
    Channel(OriginPtr origin, const Host &host, const Address &address, int64_t connect_timeout_ms);
    Channel(OriginPtr origin, std::unique_ptr<Transport> own_transport);
    Channel(const Channel &) = delete;
    Channel &operator=(const Channel &) = delete;
    // In mid-operation, resets the connection.
    ~Channel();

    // TCP, TLS and the login. Returns true once all are done.
    bool open(Instant now, Wait &wait);
    bool connecting() const { return layer_ == Layer::connecting; }

    // Catches up with a dropped operation, and pings if the session is in doubt. Returns true once an
    // operation can start.
    bool settle(Instant now, Wait &wait);
    // Has settle() ping.
    void doubt() { in_doubt_ = true; }
    // Gives settle() its full time again: the time for which nobody listened does not count.
    void resume_settling() { settle_deadline_.reset(); }

    // For HTTP, replaces a socket that the peer has closed or soon will. Returns true once there is a sound
    // one.
    bool freshen(Instant now, Wait &wait);

    // These need a settled channel, and send what they can at once.
    void start_query(RequestPtr request, std::shared_ptr<QueryState> state);
    void start_ping();
    void start_tables_status(std::vector<TableName> tables);

    Step step(Instant now, int32_t mask, Wait &wait);
    // A block, or with null the end of the rows.
    void write(BlockPtr block);
    bool writable() const { return session_->writable(); }

    // Asks the server to stop the operation. If it returns false, the channel must be destroyed.
    bool drop_operation();

    bool idle() const { return state_ == State::idle; }
    bool draining() const { return state_ == State::draining; }
    // Whether an idle channel's peer has closed it, or sent something unasked.
    bool disturbed() const { return socket_ && socket_->readable(); }
    // Whether the operation has received so much that the server could block on us if we stopped reading.
    bool streaming() const;
    // Whether the server will be done with the last operation even if nobody reads the channel any more.
    bool can_rest(Instant now);
    // Whether stopping the operation takes more than the bytes that drop_operation() has sent.
    bool stops_by_request() const { return origin_->speaks_http(); }
    // Spares the read that follows a request too closely to find anything.
    void expect_silence();

    const std::shared_ptr<const Peer> &peer() const { return peer_; }
    // Null on the caller's own transport.
    DescriptorPtr descriptor() const { return socket_ ? socket_->descriptor() : nullptr; }
    Instant opened_at() const { return opened_at_; }
    Instant idle_since() const { return idle_since_; }

private:
    // How far the way to the server has been laid. An HTTP session may have it laid again in any state.
    enum class Layer : uint8_t { connecting, tunnelling, securing, ready };
    enum class State : uint8_t { logging_in, idle, running, draining, pinging };

    void reconnect();
    bool reach(Instant now, Wait &wait);
    void enter(Layer layer);
    Transport &bottom() { return socket_ ? *socket_ : *own_transport_; }
    bool finish_connect(Instant now, Wait &wait);
    bool finish_tunnel(Instant now, Wait &wait);
    bool finish_tls(Instant now, Wait &wait);
    void begin(State state);
    void become_idle(Instant now);

    OriginPtr origin_;
    Host host_;
    ProcessStamp process_;
    Layer layer_ = Layer::connecting;
    State state_ = State::logging_in;

    Address address_;
    std::optional<Socket> socket_;
    std::unique_ptr<Transport> own_transport_;
    std::optional<ProxyTunnel> tunnel_;
    std::unique_ptr<TlsTransport> tls_;
    std::unique_ptr<Session> session_;
    std::optional<Link> link_;
    std::shared_ptr<const Peer> peer_;

    int64_t connect_timeout_ms_ = 0;
    std::optional<Instant> open_deadline_; // of the present layer
    std::optional<Instant> settle_deadline_;
    Instant opened_at_ = 0;
    Instant idle_since_ = 0;
    uint64_t received_before_ = 0;
    bool gave_rows_ = false;
    bool in_doubt_ = false;
    const bool signs_queries_ = origin_->has_cluster_secret();
};

using ChannelPtr = std::unique_ptr<Channel>;

} // namespace chn
