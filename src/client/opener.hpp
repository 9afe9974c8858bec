#pragma once

#include "client/dialer.hpp"
#include "client/pool.hpp"

namespace chn {

// Gets a connection its channel: a sound one from a pool, a new one, or one over the caller's transport.
class Opener {
public:
    // `lease` is null without a pool, and otherwise outlives the opener.
    Opener(ClientContextPtr context, Lease *lease) : context_(std::move(context)), lease_(lease) {}
    Opener(ClientContextPtr context, std::unique_ptr<Transport> own_transport);

    // Null until there is an idle channel.
    ChannelPtr step(Instant now, Wait &wait);

private:
    bool take_idle(Instant now);
    bool check_idle(Instant now, Wait &wait);

    ClientContextPtr context_;
    Lease *lease_ = nullptr;
    ChannelPtr own_;
    ChannelPtr idle_; // being checked
    Instant drain_deadline_ = never;
    bool trust_idle_ = true;
    std::optional<Dialer> dialer_;
};

} // namespace chn
