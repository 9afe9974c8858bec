#pragma once

// Does a connection's waiting: by blocking for as long as the caller allows, and after that by telling a Loop
// or the host's own loop what to watch. Blocking takes no descriptor of its own.

#include "client/loop.hpp"

namespace chn {

class Waiter {
public:
    Waiter() = default;
    Waiter(const Waiter &) = delete;
    Waiter &operator=(const Waiter &) = delete;
    ~Waiter() { leave_loop(); }

    // `wait_ms` is how long this call may block: CHN_WAIT_FOREVER if negative.
    void begin_call(int64_t wait_ms);
    bool is_unlimited() const { return limit_ == never; }

    // For a step to fill in. It is empty again.
    Wait &new_wait();
    // Waits as the step asked. Returns false if the call must give CHN_AGAIN.
    bool wait();
    // Whether the last call gave CHN_AGAIN, so that the caller is waiting in its turn.
    bool is_waiting() const { return is_waiting_; }
    void stop_waiting() { is_waiting_ = false; }

    // Lets go of every descriptor but the connection's `socket`, which may be null.
    void forget_all_but(const DescriptorPtr &socket) noexcept;

    // Since the last CHN_AGAIN.
    const Interest &interest();
    Instant deadline() const { return deadline_; }

    void watch_in(Loop &loop, void *tag) { loop.watch(registration_, interest(), deadline_, tag); }
    void leave_loop() noexcept;

private:
    Wait wait_;
    Instant limit_ = never;
    bool is_waiting_ = false;

    PollSet poll_set_;
    Interest interest_;
    bool interest_is_stale_ = false; // `wait_` has a newer one
    Instant deadline_ = 0;
    DescriptorPtr retired_; // open until the next call, so that the host can stop watching it
    RegistrationPtr registration_;
};

} // namespace chn
