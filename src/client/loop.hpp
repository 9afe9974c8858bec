#pragma once

#include "os/event_loop.hpp"

#include <atomic>
#include <unordered_set>

namespace chn {

class Seat;
using SeatPtr = std::shared_ptr<Seat>;

// One event loop for many connections. It belongs to one thread, but they may leave it from any.
class Loop {
public:
    Loop();
    Loop(const Loop &) = delete;
    Loop &operator=(const Loop &) = delete;
    ~Loop();

    // Has next() give `tag` once. `seat` is the connection's, and is replaced unless it is in this loop.
    void watch(SeatPtr &seat, const Interest &interest, Instant deadline, void *tag);

    // CHN_OK with a tag, CHN_AGAIN once `limit` has come, or CHN_DONE if nothing is watched.
    chn_status next(Instant limit, void *&tag);

private:
    friend class Seat;

    // What seats may touch from other threads, and after the loop is gone.
    struct Door {
        ProcessStamp process;
        std::atomic<size_t> watched{0};
        std::mutex mutex;
        EventLoop *events = nullptr;
        SeatPtr vacated; // a list, through Seat::next_vacated_
    };

    void require_own_process() const;
    void clear_vacated();
    void on_ready(Seat &seat) noexcept;

    EventLoop events_;
    std::shared_ptr<Door> door_;
    std::unordered_set<SeatPtr> seats_;
    // Has room for every seat, since libuv's callbacks cannot fail.
    std::vector<SeatPtr> ready_;
    size_t next_ready_ = 0;
};

// A connection's place in a loop. Its descriptor stays registered between watches, which saves system calls.
class Seat : public std::enable_shared_from_this<Seat> {
public:
    explicit Seat(std::shared_ptr<Loop::Door> door) : door_(std::move(door)) {}

    // Returns whether it was watched.
    bool end_watch() noexcept;
    // Ends the watch, and has the loop let go of the descriptor. The seat is not used again.
    void vacate() noexcept;

private:
    friend class Loop;

    std::shared_ptr<Loop::Door> door_;
    std::atomic<bool> watched_{false};
    SeatPtr next_vacated_;

    // The loop's thread alone uses these.
    std::optional<Watcher> watcher_;
    void *tag_ = nullptr;
    bool queued_ = false;
};

} // namespace chn
