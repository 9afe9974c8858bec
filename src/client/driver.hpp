#pragma once

#include "client/loop.hpp"

namespace chn {

// Does a connection's waiting: by blocking for as long as the caller allows, and after that by telling a Loop
// or the host's own loop what to watch.
class Driver {
public:
    Driver() = default;
    Driver(const Driver &) = delete;
    Driver &operator=(const Driver &) = delete;
    ~Driver() { leave_loop(); }

    // `wait_ms` is how long this call may block: CHN_WAIT_FOREVER if negative.
    void begin_call(int64_t wait_ms);

    // For a step to fill in. It is empty again.
    Wait &new_wait();
    // Waits as the step asked. Returns false if the call must give CHN_AGAIN.
    bool wait();

    // Lets go of every descriptor but the connection's `socket`, which may be null.
    void forget_all_but(const DescriptorPtr &socket) noexcept;

    // Since the last CHN_AGAIN.
    const Interest &interest() const { return interest_; }
    Instant deadline() const { return deadline_; }

    void watch_in(Loop &loop, void *tag) { loop.watch(seat_, interest_, deadline_, tag); }
    void leave_loop() noexcept;

private:
    struct PrivateLoop {
        EventLoop events;
        Watcher watcher{events, [] {}};
    };

    Wait wait_;
    Funnel funnel_;
    Instant limit_ = never;
    std::unique_ptr<PrivateLoop> private_loop_;

    Interest interest_;
    Instant deadline_ = 0;
    DescriptorPtr retired_; // open until the next call, so that the host can stop watching it
    SeatPtr seat_;
};

} // namespace chn
