#include "compress/workers.hpp"

#include "base/error.hpp"
#include "base/platform.hpp"

#include <condition_variable>
#include <deque>
#include <thread>
#include <tuple>

namespace chn {

struct Workers::Shared {
    struct Slot {
        FrameJob job;
        bool finished = false;
    };

    Shared() = default;
    Shared(const Shared &) = delete;
    Shared &operator=(const Shared &) = delete;
    ~Shared() {
        {
            const std::lock_guard lock(mutex);
            stopping = true;
        }
        job_added.notify_all();
        for (std::thread &thread : threads) thread.join();
    }

    void serve() {
        Codec codec;
        std::unique_lock lock(mutex);
        while (!stopping) {
            if (!run_next(lock, codec)) job_added.wait(lock);
        }
    }

    bool run_next(std::unique_lock<std::mutex> &lock, Codec &codec) {
        if (begun == slots.size()) return false;
        Slot &slot = slots[begun++];
        lock.unlock();
        try {
            slot.job.succeeded = slot.job.work(slot.job, codec);
        } catch (const std::exception &) {
            slot.job.succeeded = false;
        }
        lock.lock();
        slot.finished = true;
        job_finished.notify_one();
        return true;
    }

    const int64_t process = process_id();
    std::mutex mutex;
    std::condition_variable job_added;
    std::condition_variable job_finished;
    std::deque<Slot> slots;
    size_t begun = 0;
    bool stopping = false;
    std::vector<std::thread> threads;
};

Workers::Workers(unsigned threads) : threads_(threads) {}

Workers::~Workers() {
    stop();
}

Workers::Shared &Workers::shared() const {
    if (shared_->process != process_id()) {
        fail(CHN_ERR_MISUSE, "an operation with compression_threads cannot go on in the child of a fork");
    }
    return *shared_;
}

void Workers::submit(FrameJob job) {
    if (!shared_) {
        auto started = std::make_unique<Shared>();
        started->threads.reserve(threads_); // so that no thread is dropped while it runs
        for (unsigned i = 0; i < threads_; i++) {
            started->threads.push_back(start_thread([state = started.get()] { state->serve(); }));
        }
        shared_ = std::move(started);
    }
    Shared &all = shared();
    {
        const std::lock_guard lock(all.mutex);
        all.slots.push_back({std::move(job)});
    }
    queued_++;
    all.job_added.notify_one();
}

Bytes Workers::first_input() const {
    return shared().slots.front().job.input;
}

FrameJob Workers::take(Codec &codec) {
    Shared &all = shared();
    std::unique_lock lock(all.mutex);
    while (!all.slots.front().finished) {
        if (!all.run_next(lock, codec)) all.job_finished.wait(lock);
    }
    FrameJob job = std::move(all.slots.front().job);
    all.slots.pop_front();
    all.begun--;
    queued_--;
    return job;
}

void Workers::stop() noexcept {
    // After a fork the threads cannot be joined and the mutex may be held for ever, so all is left as it is.
    if (shared_ && shared_->process != process_id()) std::ignore = shared_.release();
    shared_.reset();
    queued_ = 0;
}

} // namespace chn
