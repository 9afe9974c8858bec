#include "client/opener.hpp"

namespace chn {
namespace {

// Longer than this for a dropped query to end, and a new connection is the quicker way.
constexpr int64_t drain_patience_ms = 20;

} // namespace

Opener::Opener(OriginPtr origin, std::unique_ptr<Transport> own_transport)
    : origin_(std::move(origin)), own_(std::make_unique<Channel>(origin_, std::move(own_transport))) {}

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
    if (!dialer_) dialer_.emplace(origin_, now);
    return dialer_->step(now, wait);
}

bool Opener::take_idle(Instant now) {
    if (!trust_idle_) return false;
    do {
        idle_ = lease_->take_idle(now);
        if (!idle_) return false;
    } while (idle_->idle() && idle_->disturbed());
    if (now - idle_->idle_since() >= origin_->options().pool_ping_after.ms) idle_->doubt();
    idle_->resume_settling();
    patience_ = now + drain_patience_ms;
    return true;
}

// Drops the channel if it fails.
bool Opener::check_idle(Instant now, Wait &wait) {
    try {
        if (idle_->settle(now, wait)) return true;
        if (!idle_->draining()) return false;
        wait.until(patience_);
        if (now < patience_) return false;
    } catch (const Error &failure) {
        // The others may be as silent, and each would cost the whole timeout.
        if (failure.status == CHN_ERR_TIMEOUT) trust_idle_ = false;
    }
    idle_.reset();
    return false;
}

} // namespace chn
