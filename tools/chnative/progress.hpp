#pragma once

#include <chrono>
#include <cstdint>

namespace cli {

struct Progress {
    uint64_t rows = 0; // 0 if they are not counted
    uint64_t bytes = 0;
    // In any one unit. `total` is 0 if it is not known.
    uint64_t done = 0;
    uint64_t total = 0;
};

// One line on standard error, if that is a terminal. It leaves nothing behind.
class ProgressBar {
public:
    static constexpr std::chrono::milliseconds interval{100};

    ProgressBar();
    ProgressBar(const ProgressBar &) = delete;
    ~ProgressBar() { erase(); }

    // Draws at most once an interval, and not at all for work that is over within the first.
    void update(const Progress &progress);
    // Before other text may reach the terminal. The bar stays away for an interval.
    void erase();

private:
    using Clock = std::chrono::steady_clock;

    bool enabled_;
    bool visible_ = false;
    Clock::time_point started_ = Clock::now();
    Clock::time_point changed_ = started_;
};

} // namespace cli
