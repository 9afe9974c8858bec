#pragma once

// One client of a listener: moves bytes between its socket and a Responder, and times the waits. Only time
// spent waiting for the client counts.
//
// Its calls return CHN_OK, CHN_DONE or CHN_AGAIN as those of the C API do, and throw a failure.

#include "client/options.hpp"
#include "client/waiter.hpp"
#include "os/socket.hpp"
#include "tcp/responder.hpp"

namespace chn {

// What a listener's sessions share. Only the count changes.
struct ListenerContext {
    Options options;
    SessionConfig config;
    std::shared_ptr<TlsContext> tls; // null without TLS
    std::atomic<uint64_t> sessions{0};
};

class ServerSession {
public:
    ServerSession(std::shared_ptr<ListenerContext> context, DescriptorPtr socket, std::string address);
    ServerSession(const ServerSession &) = delete;
    ServerSession &operator=(const ServerSession &) = delete;
    ~ServerSession();

    void set_wait(int64_t milliseconds) { wait_ms_ = milliseconds; }
    Waiter &waiter() { return waiter_; }

    chn_status next(Incoming &incoming);
    // Null for a server of the listener's own description.
    chn_status welcome(const ServerInfo *like);
    chn_status send(chn_event kind, const BlockPtr &block);
    chn_status end();
    chn_status send_exception(int32_t code, std::string_view message);
    // For a client that there is no room for.
    void turn_away();

    // Each takes one of CHN_SESSION_, and gives 0 or null for any other.
    uint64_t number(int32_t which) const;
    const std::string *text(int32_t which);
    const Request &request() const { return responder_.request(); }
    // Each takes one of CHN_RESULT_.
    void set_number(int32_t which, uint64_t value);
    void set_text(int32_t which, std::string_view text);

private:
    using Phase = Responder::Phase;

    template <class Act>
    chn_status answer(const Act &act);
    template <class Goal>
    bool run(const Goal &is_reached, bool reads_requests);
    template <class Body>
    auto ending_on_failure(const Body &body);

    bool send_bytes();
    bool receive_bytes();
    bool has_unsent() { return responder_.output().pending() != 0 || transport().has_unsent(); }
    bool has_left_between_queries() const;
    Wait &plan_wait(bool reads, bool reads_requests);
    void end_with(const Error &failure) noexcept;
    Transport &transport() { return tls_ ? static_cast<Transport &>(*tls_) : socket_; }

    const std::shared_ptr<ListenerContext> context_;
    const std::string address_;
    Responder responder_;
    Socket socket_;
    std::unique_ptr<TlsTransport> tls_;
    bool is_secured_ = true;
    Waiter waiter_;
    int64_t wait_ms_ = CHN_WAIT_FOREVER;

    std::string masked_sql_;
    Instant handshake_began_at_;
    std::optional<Instant> waiting_since_;
    bool has_left_ = false;
    bool has_failed_ = false;
    std::optional<Error> failure_;
};

} // namespace chn
