#include "os/ticker.hpp"

#include "base/platform.hpp"

#include <system_error>
#include <thread>

namespace chn {

struct Ticker::Entry {
    std::mutex mutex;
    std::function<void()> tick; // null once the ticker is gone

    // Under lock_shared_state()
    std::shared_ptr<Entry> self; // while it is in the list
    Entry *next = nullptr;
};

namespace {

constexpr std::chrono::milliseconds tick_period{200};

// Under lock_shared_state(). They have no destructors, since the thread may outlive main().
Ticker::Entry *first_ticker = nullptr;
bool ticker_thread_runs = false;
uint32_t ticker_forks = 0;

// Returns whether the ticker is still there.
bool run_tick(Ticker::Entry &entry) {
    const std::lock_guard lock(entry.mutex);
    if (entry.tick) entry.tick();
    return entry.tick != nullptr;
}

void run_tickers() {
    for (;;) {
        std::this_thread::sleep_for(tick_period);
        auto lock = lock_shared_state();
        Ticker::Entry *entry = std::exchange(first_ticker, nullptr);
        ticker_thread_runs = entry != nullptr;
        if (!ticker_thread_runs) return;
        while (entry != nullptr) {
            lock.unlock();
            const bool stays = run_tick(*entry);
            lock.lock();
            Ticker::Entry &done = *std::exchange(entry, entry->next);
            if (stays) {
                done.next = std::exchange(first_ticker, &done);
            } else {
                std::exchange(done.self, nullptr);
            }
        }
    }
}

} // namespace

Ticker::Ticker(std::function<void()> tick) : entry_(std::make_shared<Entry>()) {
    entry_->tick = std::move(tick);
    const auto lock = lock_shared_state();
    // A forked child lacks the thread, and the entries are the parent's.
    if (ticker_forks != ProcessStamp::forks_so_far()) {
        ticker_forks = ProcessStamp::forks_so_far();
        first_ticker = nullptr;
        ticker_thread_runs = false;
    }
    if (!ticker_thread_runs) {
        try {
            start_thread(run_tickers).detach();
        } catch (const std::system_error &) {
            return;
        }
        ticker_thread_runs = true;
    }
    entry_->self = entry_;
    entry_->next = std::exchange(first_ticker, entry_.get());
}

Ticker::~Ticker() {
    if (process_.inherited()) return;
    const std::lock_guard lock(entry_->mutex);
    entry_->tick = nullptr;
}

} // namespace chn
