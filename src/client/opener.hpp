#pragma once

#include "client/dialer.hpp"
#include "client/pool.hpp"

namespace chn {

// Gets a connection its channel: a sound one from a pool, a new one, or one over the caller's transport.
class Opener {
public:
    // `lease` is null without a pool, and otherwise outlives the opener.
    Opener(OriginPtr origin, Lease *lease) : origin_(std::move(origin)), lease_(lease) {}
    Opener(OriginPtr origin, std::unique_ptr<Transport> own_transport);

    // Null until there is a settled channel.
    ChannelPtr step(Instant now, Wait &wait);

private:
    bool take_idle(Instant now);
    bool check_idle(Instant now, Wait &wait);

    OriginPtr origin_;
    Lease *lease_ = nullptr;
    ChannelPtr own_;
    ChannelPtr idle_; // being checked
    Instant patience_ = never;
    bool trust_idle_ = true;
    std::optional<Dialer> dialer_;
};

} // namespace chn
