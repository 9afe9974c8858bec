#pragma once

#include "client/channel.hpp"

#include <list>

namespace chn {

class Lease;

// A bounded number of places, and the idle channels that fill some of them. Thread-safe. It has no thread of
// its own: channels that have grown too old are closed as others come and go.
class Pool {
public:
    explicit Pool(Options options);

    const ClientContextPtr &context() const { return context_; }

    struct Counts {
        size_t in_use = 0;
        size_t idle = 0;
        size_t waiting = 0;
    };
    Counts counts();

    // Closes the idle channels, and those that come back from now on.
    void close() noexcept;

private:
    friend class Lease;
    using Channels = std::list<ChannelPtr>;

    // Locks the pool. Channels that are put in `closing` are closed once it is unlocked.
    struct Locked {
        explicit Locked(Pool &pool);
        Channels closing;
        std::unique_lock<std::mutex> lock;
    };

    bool expired(const Channel &channel, Instant now) const;

    const ClientContextPtr context_;
    ProcessStamp process_;
    Channels idle_; // the longest idle first
    std::list<Lease *> waiting_;
    size_t in_use_ = 0;
    bool closed_ = false;
};

// A place in a pool, or in the queue for one. Destroying it gives that up.
class Lease {
public:
    Lease(std::shared_ptr<Pool> pool, Instant now);
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    ~Lease();

    // Whether the place is ours. Fails once pool_wait_timeout has passed.
    bool granted(Instant now, Wait &wait);

    // With a place: the channel that was used last, or null. It may have died meanwhile.
    ChannelPtr take_idle(Instant now);
    // Keeps the channel for the next lease, if it is fit for one.
    void give_back(ChannelPtr channel);

private:
    std::shared_ptr<Pool> pool_;
    ProcessStamp process_;
    Instant deadline_;
    DescriptorPtr wakeup_;
    std::optional<std::list<Lease *>::iterator> place_in_queue_;
};

} // namespace chn
