#pragma once

// Accepts clients. It belongs to one thread at a time, and its sessions to any.

#include "os/listening_socket.hpp"
#include "server/server_session.hpp"

namespace chn {

class Listener {
public:
    explicit Listener(Options options);

    // Null if nobody has come in that time.
    std::unique_ptr<ServerSession> accept(int64_t wait_ms);
    void watch_in(Loop &loop, void *tag);
    // One of CHN_LISTENER_, or 0.
    uint64_t number(int32_t which) const;

private:
    std::shared_ptr<ListenerContext> context_;
    ListeningSocket socket_;
    Waiter waiter_;
};

} // namespace chn
