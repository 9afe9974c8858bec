#include "os/ticker.hpp"

#include <thread>

namespace chn {
namespace {

constexpr std::chrono::milliseconds tick_period{200};

// Under lock_shared_state(). They have no destructors, since the thread may outlive main().
Ticker *first_ticker = nullptr;
Ticker *next_to_tick = nullptr;
bool ticker_thread_runs = false;
uint32_t ticker_forks = 0;

} // namespace

void *Ticker::run_all(void * /*unused*/) {
    for (;;) {
        std::this_thread::sleep_for(tick_period);
        auto lock = lock_shared_state();
        ticker_thread_runs = first_ticker != nullptr;
        if (!ticker_thread_runs) return nullptr;
        for (next_to_tick = first_ticker; next_to_tick != nullptr; lock.lock()) {
            Ticker &ticker = *std::exchange(next_to_tick, next_to_tick->next_);
            // Nobody else takes it while the ticker is in the list.
            const std::unique_lock running(ticker.running_, std::try_to_lock);
            lock.unlock();
            if (running) ticker.tick_();
        }
    }
}

Ticker::Ticker(std::function<void()> tick) : tick_(std::move(tick)) {
    const auto lock = lock_shared_state();
    // A forked child lacks the thread, and the tickers are the parent's.
    if (ticker_forks != ProcessStamp::forks_so_far()) {
        ticker_forks = ProcessStamp::forks_so_far();
        first_ticker = next_to_tick = nullptr;
        ticker_thread_runs = false;
    }
    ticker_thread_runs = ticker_thread_runs || start_detached_thread(run_all);
    if (!ticker_thread_runs) return;
    link_ = &first_ticker;
    next_ = std::exchange(first_ticker, this);
    if (next_ != nullptr) next_->link_ = &next_;
}

Ticker::~Ticker() {
    if (process_.inherited()) return;
    {
        const auto lock = lock_shared_state();
        if (link_ == nullptr) return;
        if (next_to_tick == this) next_to_tick = next_;
        *link_ = next_;
        if (next_ != nullptr) next_->link_ = link_;
    }
    const std::lock_guard finished(running_);
}

} // namespace chn
