#pragma once

// Moves bytes between a session and a transport, and times the waits on a clock that its caller reads. Only
// time spent waiting for the peer counts, so a slow consumer is not taken for a dead server.

#include "base/instant.hpp"
#include "session/session.hpp"
#include "session/transport.hpp"

namespace chn {

// In milliseconds; 0 for no limit.
struct LinkTimeouts {
    int64_t handshake = 0; // handshake_timeout_ms, for all of it
    int64_t send = 0;      // send_timeout, for each wait
    int64_t receive = 0;   // receive_timeout, for each wait
    const char *handshake_advice = "; ClickHouse's HTTP port is silent like that, and its native port is "
                                   "usually 9000, or 9440 with TLS";
};

struct Step {
    Advance outcome = Advance::needs_io; // never needs_pause
    Event event;
    // With needs_io: what to wait for. A deadline that has already come means that there is more to do at
    // once.
    bool wants_read = false;
    bool wants_write = false;
    Instant deadline = never;
};

class Link {
public:
    // Both must outlive the link. An HTTP session may have finished its handshake on an earlier one.
    Link(Session &session, Transport &transport, const LinkTimeouts &timeouts, bool in_handshake = true);

    // Does a bounded amount of work. After a failed send, the server's own explanation is preferred if it can
    // still be read. With `may_block`, it uses Transport::receive_blocking.
    Step step(Instant now, int32_t mask, bool may_block = false);

    // Sends what can be sent at once, and reads nothing. Failures are kept for step().
    void flush();
    // Receives once, without advancing the session.
    void listen() { receive(false); }

    // Whether the transport has failed or been closed.
    bool is_broken() const { return send_failure_ || closed_; }

private:
    bool send();
    bool receive(bool blocking);
    bool has_unsent() const;
    Step wait(Instant now);
    bool pause_has_passed(Instant now);

    Session &session_;
    Protocol &protocol_;
    Transport &transport_;
    LinkTimeouts timeouts_;

    std::optional<Instant> started_;
    std::optional<Instant> waiting_since_;
    Instant pause_end_ = never;
    std::optional<Error> send_failure_;
    bool in_handshake_;
    bool sent_since_receive_ = false;
    bool peer_is_slow_ = false; // a blocking receive has found nothing
    bool closed_ = false;
};

} // namespace chn
