#include "compress/workers.hpp"

#include "base/error.hpp"
#include "base/signals.hpp"

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <thread>
#include <tuple>

namespace chn {

struct Workers::Crew {
    struct Slot {
        FrameJob job;
        bool finished = false;
    };

    Crew() = default;
    Crew(const Crew &) = delete;
    Crew &operator=(const Crew &) = delete;
    ~Crew() {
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

    const pid_t process = getpid();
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

Workers::Crew &Workers::crew() const {
    if (crew_->process != getpid()) {
        fail(CHN_ERR_MISUSE, "an operation with compression_threads cannot go on in the child of a fork");
    }
    return *crew_;
}

void Workers::submit(FrameJob job) {
    if (!crew_) {
        auto started = std::make_unique<Crew>();
        const SignalsBlocked blocked;
        for (unsigned i = 0; i < threads_; i++) started->threads.emplace_back(&Crew::serve, started.get());
        crew_ = std::move(started);
    }
    Crew &all = crew();
    {
        const std::lock_guard lock(all.mutex);
        all.slots.push_back({std::move(job)});
    }
    queued_++;
    all.job_added.notify_one();
}

Bytes Workers::first_input() const {
    return crew().slots.front().job.input;
}

FrameJob Workers::take(Codec &codec) {
    Crew &all = crew();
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
    if (crew_ && crew_->process != getpid()) std::ignore = crew_.release();
    crew_.reset();
    queued_ = 0;
}

} // namespace chn
