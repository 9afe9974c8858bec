#include "os/event_loop.hpp"

#include "os/socket_api.hpp"
#include "os/thread_cancel.hpp"

#include <atomic>
#include <uv.h>

namespace chn {

struct EventLoop::Handles {
    uv_loop_t loop;
    uv_timer_t limit;
    uv_async_t waker;
};

namespace {

std::atomic<bool> made_a_loop{false};

// libuv aborts if its first loop finds no descriptors left for a global pipe. Failing here is harmless.
// Before the pipe, it takes an epoll set and, from version 1.45, up to two io_uring rings.
void require_spare_descriptors() {
    if (made_a_loop) return;
    const std::array spare{make_wakeup(), make_wakeup(), make_wakeup(), make_wakeup(), make_wakeup()};
}

void check_uv(int status) {
    if (status == UV_ENOMEM) throw std::bad_alloc();
    if (status < 0) fail(CHN_ERR_NETWORK, "cannot wait for the network: ", uv_strerror(status));
}

template <class Handle>
uv_handle_t *as_uv_handle(Handle *handle) {
    return reinterpret_cast<uv_handle_t *>(handle);
}

template <class Handle>
void close_and_delete(Handle *&handle) {
    if (handle == nullptr) return;
    uv_close(as_uv_handle(std::exchange(handle, nullptr)),
             [](uv_handle_t *closed) { delete reinterpret_cast<Handle *>(closed); });
}

void set_timer(uv_timer_t &timer, Instant deadline, uv_timer_cb callback) {
    if (deadline == never) {
        uv_timer_stop(&timer);
        return;
    }
    uv_update_time(timer.loop);
    const auto left = static_cast<uint64_t>(std::max<int64_t>(deadline - monotonic_now(), 0));
    uv_timer_start(&timer, callback, left, 0);
}

} // namespace

EventLoop::EventLoop() : handles_(std::make_unique<Handles>()) {
    const ThreadCancelDeferred deferred;
    require_spare_descriptors();
    // libuv aborts when it closes a descriptor from 0 to 2.
    const StandardStreamsHeld held;
    const int status = uv_loop_init(&handles_->loop);
    // After a failure, libuv 1.44 leaves its epoll set open.
    if (status < 0 && uv_backend_fd(&handles_->loop) > 0) close_descriptor(uv_backend_fd(&handles_->loop));
    check_uv(status);
    made_a_loop = true;
    // Neither can fail on a loop that has been made.
    uv_timer_init(&handles_->loop, &handles_->limit);
    uv_async_init(&handles_->loop, &handles_->waker, nullptr);
}

EventLoop::~EventLoop() {
    if (inherited()) return;
    const ThreadCancelDeferred deferred;
    uv_close(as_uv_handle(&handles_->limit), nullptr);
    uv_close(as_uv_handle(&handles_->waker), nullptr);
    while (uv_run(&handles_->loop, UV_RUN_NOWAIT) != 0) {
    }
    uv_loop_close(&handles_->loop);
}

void EventLoop::run_once(Instant limit) {
    // Timers may run before the poll, which would then block unless they stop the loop.
    set_timer(handles_->limit, limit, [](uv_timer_t *timer) { uv_stop(timer->loop); });
    uv_run(&handles_->loop, UV_RUN_ONCE);
}

void EventLoop::wake() {
    const ThreadCancelDeferred deferred;
    uv_async_send(&handles_->waker);
}

Watcher::Watcher(EventLoop &loop, std::function<void()> on_ready)
    : loop_(loop), on_ready_(std::move(on_ready)), timer_(new uv_timer_t) {
    uv_timer_init(&loop_.handles_->loop, timer_);
    timer_->data = this;
}

Watcher::~Watcher() {
    if (loop_.inherited()) {
        delete poll_;
        delete timer_;
        return;
    }
    close_and_delete(poll_);
    close_and_delete(timer_);
}

void Watcher::stop() noexcept {
    close_and_delete(poll_);
    uv_timer_stop(timer_);
    interest_ = {};
}

void Watcher::watch(const Interest &interest, Instant deadline) {
    if (interest.descriptor != interest_.descriptor) stop();
    if (interest != interest_) start_poll(interest);
    set_timer(*timer_, deadline, [](uv_timer_t *timer) {
        uv_stop(timer->loop);
        static_cast<Watcher *>(timer->data)->on_ready_();
    });
}

void Watcher::start_poll(const Interest &interest) {
    if (poll_ == nullptr) {
        auto poll = std::make_unique<uv_poll_t>();
        check_uv(uv_poll_init_socket(&loop_.handles_->loop, poll.get(), interest.descriptor->fd()));
        poll_ = poll.release();
        poll_->data = this;
        interest_.descriptor = interest.descriptor;
    }
    const int events = ((interest.wants & CHN_WANT_READ) != 0 ? UV_READABLE : 0) |
                       ((interest.wants & CHN_WANT_WRITE) != 0 ? UV_WRITABLE : 0);
    check_uv(uv_poll_start(poll_, events, [](uv_poll_t *poll, int status, int /*events*/) {
        Watcher &watcher = *static_cast<Watcher *>(poll->data);
        // After an error libuv stops by itself. The next read or write finds the cause.
        if (status < 0) watcher.interest_.wants = 0;
        watcher.on_ready_();
    }));
    interest_.wants = interest.wants;
}

} // namespace chn
