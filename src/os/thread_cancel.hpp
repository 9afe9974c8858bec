#pragma once

namespace chn {

// pthread_cancel must not unwind out of a destructor.
class ThreadCancelDeferred {
public:
    ThreadCancelDeferred();
    ThreadCancelDeferred(const ThreadCancelDeferred &) = delete;
    ThreadCancelDeferred &operator=(const ThreadCancelDeferred &) = delete;
    ~ThreadCancelDeferred();

private:
    [[maybe_unused]] int before_ = 0;
};

} // namespace chn
