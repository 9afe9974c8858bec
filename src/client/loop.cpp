#include "client/loop.hpp"

namespace chn {

bool Registration::end_watch() noexcept {
    if (!watched_.exchange(false)) return false;
    shared_->watched--;
    return true;
}

void Registration::remove() noexcept {
    if (shared_->process.inherited()) return;
    end_watch();
    const std::lock_guard lock(shared_->mutex);
    if (shared_->events == nullptr) return;
    next_removed_ = std::exchange(shared_->removed, shared_from_this());
    shared_->events->wake();
}

Loop::Loop() : shared_(std::make_shared<Shared>()) {
    shared_->events = &events_;
}

Loop::~Loop() {
    if (!events_.inherited()) {
        {
            const std::lock_guard lock(shared_->mutex);
            shared_->events = nullptr;
        }
        clear_removed();
    }
    for (const RegistrationPtr &registration : registrations_) registration->watcher_.reset();
}

void Loop::require_own_process() const {
    if (events_.inherited()) fail(CHN_ERR_MISUSE, "the loop was made before a fork: the child needs its own");
}

void Loop::clear_removed() {
    std::unique_lock lock(shared_->mutex);
    RegistrationPtr registration = std::move(shared_->removed);
    lock.unlock();
    for (; registration != nullptr; registration = std::exchange(registration->next_removed_, nullptr)) {
        registration->watcher_.reset();
        registrations_.erase(registration);
    }
}

void Loop::watch(RegistrationPtr &registration, const Interest &interest, Instant deadline, void *tag) {
    require_own_process();
    // A pool may have passed a removed registration's socket on to this connection.
    clear_removed();
    if (registration == nullptr || registration->shared_ != shared_) {
        auto fresh = std::make_shared<Registration>(shared_);
        fresh->watcher_.emplace(events_, [this, &ready = *fresh] { on_ready(ready); });
        if (ready_.capacity() <= registrations_.size()) ready_.reserve(2 * registrations_.size() + 1);
        registrations_.insert(fresh);
        if (registration != nullptr) registration->remove();
        registration = std::move(fresh);
    }
    registration->watcher_->watch(interest, deadline);
    registration->tag_ = tag;
    if (!registration->watched_.exchange(true)) shared_->watched++;
}

void Loop::on_ready(Registration &registration) noexcept {
    if (!registration.watched_) {
        registration.watcher_->stop();
    } else if (!std::exchange(registration.queued_, true)) {
        ready_.push_back(registration.shared_from_this());
    }
}

chn_status Loop::next(Instant limit, void *&tag) {
    require_own_process();
    for (bool polled = false;; polled = true) {
        while (next_ready_ < ready_.size()) {
            const RegistrationPtr registration = std::move(ready_[next_ready_++]);
            registration->queued_ = false;
            if (!registration->end_watch()) continue;
            tag = registration->tag_;
            return CHN_OK;
        }
        ready_.clear();
        next_ready_ = 0;
        clear_removed();
        if (shared_->watched == 0) return CHN_DONE;
        if (polled && monotonic_now() >= limit) return CHN_AGAIN;
        events_.run_once(limit);
    }
}

} // namespace chn
