#pragma once

#include "client/channel.hpp"

#include <list>

namespace chn {

// Opens one channel, trying every address of every host. If an attempt is slow, the next starts beside it,
// and the first to log in wins.
class Dialer {
public:
    Dialer(ClientContextPtr context, Instant now, int redirects = 0);

    // Null until a channel is open. If all attempts fail, the error lists them.
    ChannelPtr step(Instant now, Wait &wait);

private:
    // A host's name to look up, or one of its addresses to connect to.
    struct Attempt {
        size_t host = 0;
        std::optional<Address> address = {};
        std::optional<Lookup> lookup = {};
        ChannelPtr channel = {};
        std::unique_ptr<Dialer> elsewhere = {}; // after an HTTP redirect to another origin
        Instant started = 0;
    };
    using Attempts = std::list<Attempt>;
    enum class Outcome : uint8_t { waiting, open, over };

    Attempts::iterator next_in_line();
    Outcome advance(Attempt &attempt, Instant now, Wait &wait);
    Outcome open_channel(Attempt &attempt, Instant now, Wait &wait);
    Outcome look_up(Attempt &attempt, Instant now, Wait &wait);
    void record_failure(const Attempt &attempt, Error error, Instant now);
    int64_t connect_timeout() const;
    [[noreturn]] void give_up();

    ClientContextPtr context_;
    int redirects_;
    Attempts queued_;
    Attempts running_;
    Instant next_start_ = 0;
    std::vector<Error> failures_; // those that got furthest first
};

} // namespace chn
