#include "client/loop.hpp"

namespace chn {

bool Seat::end_watch() noexcept {
    if (!watched_.exchange(false)) return false;
    door_->watched--;
    return true;
}

void Seat::vacate() noexcept {
    if (door_->process.inherited()) return;
    end_watch();
    const std::lock_guard lock(door_->mutex);
    if (door_->events == nullptr) return;
    next_vacated_ = std::exchange(door_->vacated, shared_from_this());
    door_->events->wake();
}

Loop::Loop() : door_(std::make_shared<Door>()) {
    door_->events = &events_;
}

Loop::~Loop() {
    if (!events_.inherited()) {
        {
            const std::lock_guard lock(door_->mutex);
            door_->events = nullptr;
        }
        clear_vacated();
    }
    for (const SeatPtr &seat : seats_) seat->watcher_.reset();
}

void Loop::require_own_process() const {
    if (events_.inherited()) fail(CHN_ERR_MISUSE, "the loop was made before a fork: the child needs its own");
}

void Loop::clear_vacated() {
    std::unique_lock lock(door_->mutex);
    SeatPtr seat = std::move(door_->vacated);
    lock.unlock();
    for (; seat != nullptr; seat = std::exchange(seat->next_vacated_, nullptr)) {
        seat->watcher_.reset();
        seats_.erase(seat);
    }
}

void Loop::watch(SeatPtr &seat, const Interest &interest, Instant deadline, void *tag) {
    require_own_process();
    // A pool may have passed a vacated seat's socket on to this connection.
    clear_vacated();
    if (seat == nullptr || seat->door_ != door_) {
        auto fresh = std::make_shared<Seat>(door_);
        fresh->watcher_.emplace(events_, [this, &ready = *fresh] { on_ready(ready); });
        if (ready_.capacity() <= seats_.size()) ready_.reserve(2 * seats_.size() + 1);
        seats_.insert(fresh);
        if (seat != nullptr) seat->vacate();
        seat = std::move(fresh);
    }
    seat->watcher_->watch(interest, deadline);
    seat->tag_ = tag;
    if (!seat->watched_.exchange(true)) door_->watched++;
}

void Loop::on_ready(Seat &seat) noexcept {
    if (!seat.watched_) {
        seat.watcher_->stop();
    } else if (!std::exchange(seat.queued_, true)) {
        ready_.push_back(seat.shared_from_this());
    }
}

chn_status Loop::next(Instant limit, void *&tag) {
    require_own_process();
    for (bool polled = false;; polled = true) {
        while (next_ready_ < ready_.size()) {
            const SeatPtr seat = std::move(ready_[next_ready_++]);
            seat->queued_ = false;
            if (!seat->end_watch()) continue;
            tag = seat->tag_;
            return CHN_OK;
        }
        ready_.clear();
        next_ready_ = 0;
        clear_vacated();
        if (door_->watched == 0) return CHN_DONE;
        if (polled && monotonic_now() >= limit) return CHN_AGAIN;
        events_.run_once(limit);
    }
}

} // namespace chn
