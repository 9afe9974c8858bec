#pragma once

#include "os/event_loop.hpp"

#include <atomic>
#include <optional>
#include <unordered_set>

namespace chn {

class Registration;
using RegistrationPtr = std::shared_ptr<Registration>;

// One event loop for many connections. It belongs to one thread, but they may leave it from any.
class Loop {
public:
    Loop();
    Loop(const Loop &) = delete;
    Loop &operator=(const Loop &) = delete;
    ~Loop();

    // Has next() give `tag` once. `registration` is the connection's, and is replaced unless it is in this
    // loop.
    void watch(RegistrationPtr &registration, const Interest &interest, Instant deadline, void *tag);

    // CHN_OK with a tag, CHN_AGAIN once `limit` has come, or CHN_DONE if nothing is watched.
    chn_status next(Instant limit, void *&tag);

private:
    friend class Registration;

    // What registrations may touch from other threads, and after the loop is gone.
    struct Shared {
        ProcessStamp process;
        std::atomic<size_t> watched{0};
        std::mutex mutex;
        EventLoop *events = nullptr;
        RegistrationPtr removed; // a list, through Registration::next_removed_
    };

    void require_own_process() const;
    void clear_removed();
    void on_ready(Registration &registration) noexcept;

    EventLoop events_;
    std::shared_ptr<Shared> shared_;
    std::unordered_set<RegistrationPtr> registrations_;
    // Has room for every registration, since libuv's callbacks cannot fail.
    std::vector<RegistrationPtr> ready_;
    size_t next_ready_ = 0;
};

// A connection's entry in a loop. Its descriptor stays registered between watches, which saves system calls.
class Registration : public std::enable_shared_from_this<Registration> {
public:
    explicit Registration(std::shared_ptr<Loop::Shared> shared) : shared_(std::move(shared)) {}

    // Returns whether it was watched.
    bool end_watch() noexcept;
    // Ends the watch, and has the loop let go of the descriptor. The registration is not used again.
    void remove() noexcept;

private:
    friend class Loop;

    std::shared_ptr<Loop::Shared> shared_;
    std::atomic<bool> watched_{false};
    RegistrationPtr next_removed_;

    // The loop's thread alone uses these.
    std::optional<Watcher> watcher_;
    void *tag_ = nullptr;
    bool queued_ = false;
};

} // namespace chn
