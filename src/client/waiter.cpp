#include "client/waiter.hpp"

namespace chn {

void Waiter::begin_call(int64_t wait_ms) {
    limit_ = wait_limit(wait_ms);
    deadline_ = 0;
    retired_.reset();
    if (registration_) registration_->end_watch();
    is_waiting_ = false;
}

Wait &Waiter::new_wait() {
    wait_.clear();
    interest_is_stale_ = false;
    return wait_;
}

bool Waiter::wait() {
    const Instant now = monotonic_now();
    if (now < limit_) {
        if (now < wait_.deadline) block_on(wait_.interests, std::min(limit_, wait_.deadline));
        return true;
    }
    deadline_ = PollSet::deadline_for(wait_);
    is_waiting_ = true;
    interest_is_stale_ = true;
    // A caller that never blocks will ask for it, and this call can still report a failure to make it.
    if (limit_ == 0) interest();
    return false;
}

const Interest &Waiter::interest() {
    if (!interest_is_stale_) return interest_;
    Interest fresh = poll_set_.combine(wait_.interests);
    if (fresh.descriptor != interest_.descriptor && !retired_) retired_ = interest_.descriptor;
    interest_is_stale_ = false;
    return interest_ = std::move(fresh);
}

void Waiter::forget_all_but(const DescriptorPtr &socket) noexcept {
    new_wait();
    poll_set_.keep_only(socket);
}

void Waiter::leave_loop() noexcept {
    if (registration_) std::exchange(registration_, nullptr)->remove();
}

} // namespace chn
