#pragma once

// Calls a function a few times a second, on one thread that all tickers share and that ends when none is
// left.

#include "os/process.hpp"

#include <functional>

namespace chn {

class Ticker {
public:
    // `tick` must not block or throw. If no thread can be started, it is not called.
    explicit Ticker(std::function<void()> tick);
    Ticker(const Ticker &) = delete;
    Ticker &operator=(const Ticker &) = delete;
    // Waits for a call that is running.
    ~Ticker();

private:
    static void *run_all(void *unused);

    std::function<void()> tick_;
    ProcessStamp process_;
    std::mutex running_;
    // Under lock_shared_state(). `link_` is the pointer that leads here, and null while it is in no list.
    Ticker **link_ = nullptr;
    Ticker *next_ = nullptr;
};

} // namespace chn
