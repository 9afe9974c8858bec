#pragma once

// libuv, for waiting alone: its own streams raise SIGPIPE. In a forked child nothing here enters libuv, whose
// epoll set is still the parent's.

#include "os/wait.hpp"

#include <functional>

struct uv_poll_s;
struct uv_timer_s;

namespace chn {

class EventLoop {
public:
    EventLoop();
    EventLoop(const EventLoop &) = delete;
    EventLoop &operator=(const EventLoop &) = delete;
    // Its watchers must be gone.
    ~EventLoop();

    // Waits until some watchers have been told, wake() is called or `limit` has come.
    void run_once(Instant limit);
    // From any thread.
    void wake();

    bool inherited() const { return process_.inherited(); }

private:
    friend class Watcher;

    struct Handles;
    ProcessStamp process_;
    std::unique_ptr<Handles> handles_;
};

// Tells when a descriptor is ready or a deadline has come.
class Watcher {
public:
    // `on_ready` must not throw.
    Watcher(EventLoop &loop, std::function<void()> on_ready);
    Watcher(const Watcher &) = delete;
    Watcher &operator=(const Watcher &) = delete;
    ~Watcher();

    // Makes no system call if the interest is the same as before.
    void watch(const Interest &interest, Instant deadline);
    // Stops watching, and lets go of the descriptor.
    void stop() noexcept;

private:
    void start_poll(const Interest &interest);

    EventLoop &loop_;
    std::function<void()> on_ready_;
    Interest interest_;
    // libuv frees these, once it has closed them.
    uv_poll_s *poll_ = nullptr;
    uv_timer_s *timer_ = nullptr;
};

} // namespace chn
