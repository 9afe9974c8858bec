#include "client/opener.hpp"

namespace chn {

Opener::Opener(ClientContextPtr context, std::unique_ptr<Transport> own_transport)
    : context_(std::move(context)), own_(std::make_unique<Channel>(context_, std::move(own_transport))) {}

ChannelPtr Opener::step(Instant now, Wait &wait) {
    if (own_) return own_->open(now, wait) ? std::move(own_) : nullptr;
    if (lease_ != nullptr && !dialer_) {
        if (!lease_->granted(now, wait)) return nullptr;
        while (idle_ || take_idle(now)) {
            if (check_idle(now, wait)) return std::move(idle_);
            if (idle_) return nullptr;
            wait.clear();
        }
    }
    if (!dialer_) dialer_.emplace(context_, now);
    return dialer_->step(now, wait);
}

bool Opener::take_idle(Instant now) {
    if (!trust_idle_) return false;
    do {
        idle_ = lease_->take_idle(now);
        if (!idle_) return false;
    } while (idle_->is_idle() && idle_->has_unexpected_input());
    if (now - idle_->idle_since() >= context_->options().pool_ping_after.ms) idle_->require_ping();
    idle_->restart_catching_up();
    drain_deadline_ = now + longest_drain_for_reuse_ms;
    return true;
}

// Drops the channel if it fails.
bool Opener::check_idle(Instant now, Wait &wait) {
    try {
        if (idle_->catch_up(now, wait)) return true;
        if (!idle_->is_draining()) return false;
        wait.until(drain_deadline_);
        if (now < drain_deadline_) return false;
    } catch (const Error &failure) {
        // The others may be as silent, and each would cost the whole timeout.
        if (failure.status == CHN_ERR_TIMEOUT) trust_idle_ = false;
    }
    context_->options().trace(CHN_TRACE_RETRY,
                              "a connection of the pool did not answer in time, and is closed");
    idle_.reset();
    return false;
}

} // namespace chn
