#pragma once

#include "os/descriptor.hpp"

#include <atomic>
#include <forward_list>

namespace chn {

class CancelToken {
public:
    // Safe in a signal handler.
    void fire() noexcept;
    bool fired() const { return fired_; }

    // Readable once fired. It is made at the first wait.
    DescriptorPtr wakeup();

private:
    struct Wakeup {
        DescriptorPtr descriptor;
        ProcessStamp process = {};
    };

    std::atomic<bool> fired_{false};
    std::atomic<const Wakeup *> wakeup_{nullptr};
    // A forked child adds its own, so as not to wake its parent.
    std::forward_list<Wakeup> wakeups_;
};

using CancelPtr = std::shared_ptr<CancelToken>;

} // namespace chn
