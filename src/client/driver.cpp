#include "client/driver.hpp"

namespace chn {

void Driver::begin_call(int64_t wait_ms) {
    limit_ = wait_limit(wait_ms);
    deadline_ = 0;
    retired_.reset();
    if (seat_) seat_->end_watch();
    if (wait_ms == 0) private_loop_.reset();
}

Wait &Driver::new_wait() {
    wait_.clear();
    return wait_;
}

bool Driver::wait() {
    const Instant now = monotonic_now();
    if (now < limit_ && wait_.deadline <= now) return true;
    const Interest interest = funnel_.combine(wait_.interests);
    if (now >= limit_) {
        if (interest.descriptor != interest_.descriptor && !retired_) retired_ = interest_.descriptor;
        interest_ = interest;
        deadline_ = wait_.deadline;
        return false;
    }
    if (!private_loop_) private_loop_ = std::make_unique<PrivateLoop>();
    private_loop_->watcher.watch(interest, never);
    private_loop_->events.run_once(std::min(limit_, wait_.deadline));
    return true;
}

void Driver::forget_all_but(const DescriptorPtr &socket) noexcept {
    wait_.clear();
    funnel_.keep_only(socket);
    if (socket == nullptr) private_loop_.reset();
}

void Driver::leave_loop() noexcept {
    if (seat_) std::exchange(seat_, nullptr)->vacate();
}

} // namespace chn
