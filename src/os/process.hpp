#pragma once

// What the library needs to know of the process that it is a guest in.

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/instant.hpp"

#include <array>
#include <memory>
#include <mutex>
#include <utility>

namespace chn {

Instant monotonic_now();

// Remembers the process that it was made in. Reading it is safe in a signal handler.
class ProcessStamp {
public:
    ProcessStamp();

    // Whether this is now a forked child, which shares descriptors with the maker and lacks its threads.
    bool inherited() const { return forks_ != forks_so_far(); }

    static uint32_t forks_so_far();

private:
    uint32_t forks_;
};

// One lock for the short bookkeeping that threads share. fork() takes it too, so a child finds what it guards
// whole. Nothing that can block or call back may run under it.
std::unique_lock<std::mutex> lock_shared_state();

// Fills the free ones of the descriptors 0 to 2, for as long as any thread has one of these.
class StandardStreamsHeld {
public:
    StandardStreamsHeld();
    StandardStreamsHeld(const StandardStreamsHeld &) = delete;
    StandardStreamsHeld &operator=(const StandardStreamsHeld &) = delete;
    ~StandardStreamsHeld();
};

// Has fork() call these before it, and after it in the parent and in the child. Returns whether it will.
bool call_around_forks(void (*before)(), void (*in_parent)(), void (*in_child)());

// As start_thread, but it holds no memory of the caller's heap. Returns whether the thread runs.
bool start_detached_thread(void *(*work)(void *));

std::string host_name();
// Of errno, or on Windows of a socket's error.
std::string system_error_text(int code);

} // namespace chn
