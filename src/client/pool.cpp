#include "client/pool.hpp"

namespace chn {

Pool::Pool(Options options) : context_(std::make_shared<ClientContext>(std::move(options))) {
    if (context_->speaks_http() && !context_->options().http.session_id.empty())
        fail(CHN_ERR_OPTION,
             "a pool cannot have a session_id: all of its users would share that one session");
}

Pool::Locked::Locked(Pool &pool) : lock(lock_shared_state()) {
    if (pool.process_.inherited()) {
        // A forked child starts afresh.
        closing.swap(pool.idle_);
        pool.waiting_.clear();
        pool.in_use_ = 0;
        pool.process_ = {};
    }
    const Instant now = monotonic_now();
    while (!pool.idle_.empty() && pool.expired(*pool.idle_.front(), now)) {
        closing.splice(closing.end(), pool.idle_, pool.idle_.begin());
    }
}

bool Pool::expired(const Channel &channel, Instant now) const {
    const Options &options = context_->options();
    return closed_ || now >= deadline_after(channel.idle_since(), options.pool_idle_timeout.ms) ||
           now >= deadline_after(channel.opened_at(), options.pool_max_lifetime.ms);
}

Pool::Counts Pool::counts() {
    const Locked locked(*this);
    return {in_use_, idle_.size(), waiting_.size()};
}

void Pool::close() noexcept {
    Locked locked(*this);
    closed_ = true;
    locked.closing.splice(locked.closing.end(), idle_);
}

Lease::Lease(std::shared_ptr<Pool> pool, Instant now)
    : pool_(std::move(pool)),
      deadline_(deadline_after(now, pool_->context_->options().pool_wait_timeout.ms)) {
    const Pool::Locked locked(*pool_);
    if (pool_->in_use_ < pool_->context_->options().pool_size) {
        pool_->in_use_++;
        return;
    }
    wakeup_ = make_wakeup();
    place_in_queue_ = pool_->waiting_.insert(pool_->waiting_.end(), this);
}

Lease::~Lease() {
    if (process_.inherited()) return;
    const Pool::Locked locked(*pool_);
    if (place_in_queue_) {
        pool_->waiting_.erase(*place_in_queue_);
    } else if (pool_->waiting_.empty()) {
        pool_->in_use_--;
    } else {
        // The place goes straight to the longest waiter, so that no newcomer can overtake it.
        Lease &next = *pool_->waiting_.front();
        pool_->waiting_.pop_front();
        next.place_in_queue_.reset();
        signal_wakeup(*next.wakeup_);
    }
}

bool Lease::granted(Instant now, Wait &wait) {
    if (wakeup_ == nullptr) return true;
    const Pool::Locked locked(*pool_);
    if (!place_in_queue_) {
        wakeup_.reset();
        return true;
    }
    if (now >= deadline_) {
        const Options &options = pool_->context_->options();
        fail(CHN_ERR_TIMEOUT, "all ", options.pool_size,
             " connections of the pool (pool_size) stayed in use for ", options.pool_wait_timeout.ms,
             " ms (pool_wait_timeout)");
    }
    wait.add(wakeup_);
    wait.until(deadline_);
    return false;
}

ChannelPtr Lease::take_idle(Instant now) {
    Pool::Locked locked(*pool_);
    Pool::Channels &idle = pool_->idle_;
    while (!idle.empty()) {
        locked.closing.splice(locked.closing.end(), idle, std::prev(idle.end()));
        if (!pool_->expired(*locked.closing.back(), now)) return std::move(locked.closing.back());
    }
    return nullptr;
}

void Lease::give_back(ChannelPtr channel) {
    if (process_.inherited() || !channel->can_be_reused(monotonic_now())) return;
    Pool::Channels returned;
    returned.push_back(std::move(channel));
    const Pool::Locked locked(*pool_);
    if (!pool_->expired(*returned.front(), monotonic_now()))
        pool_->idle_.splice(pool_->idle_.end(), returned);
}

} // namespace chn
