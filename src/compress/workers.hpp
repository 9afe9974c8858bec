#pragma once

#include "base/buffer.hpp"
#include "compress/codec.hpp"

namespace chn {

// One frame to compress or decompress. Its memory is taken and given back on the submitting thread, so that a
// worker never holds a lock that the child of a fork would need.
struct FrameJob {
    // Less work than this is not worth the hand-over.
    static constexpr size_t smallest = size_t{32} << 10;

    using Work = bool (*)(FrameJob &job, Codec &codec);

    Work work = nullptr;
    Compression compression;
    Bytes input;
    std::shared_ptr<const void> input_owner;
    Buffer output;
    // If not, the submitter does the work again, and so gets the error on its own thread.
    bool succeeded = false;
};

// A bounded queue of jobs that run on other threads and are taken back in order, all from one thread at a
// time. The threads start with the first job.
class Workers {
public:
    explicit Workers(unsigned threads);
    ~Workers();

    bool enabled() const { return threads_ != 0; }
    bool empty() const { return queued_ == 0; }
    bool full() const { return queued_ >= 2 * size_t{threads_} + 2; }

    void submit(FrameJob job);
    Bytes first_input() const;

    // Waits for the oldest job, and meanwhile runs those that no worker has begun.
    FrameJob take(Codec &codec);

    // Drops the jobs and ends the threads. Safe in the child of a fork, where they do not exist.
    void stop() noexcept;

private:
    struct Shared;

    Shared &shared() const;

    unsigned threads_;
    size_t queued_ = 0;
    std::unique_ptr<Shared> shared_;
};

} // namespace chn
