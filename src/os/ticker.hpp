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

    struct Entry;

private:
    ProcessStamp process_;
    std::shared_ptr<Entry> entry_;
};

} // namespace chn
