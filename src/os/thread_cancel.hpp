#pragma once

#include <pthread.h>

namespace chn {

// pthread_cancel must not unwind out of a destructor.
class ThreadCancelDeferred {
public:
    ThreadCancelDeferred() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
    ThreadCancelDeferred(const ThreadCancelDeferred &) = delete;
    ThreadCancelDeferred &operator=(const ThreadCancelDeferred &) = delete;
    ~ThreadCancelDeferred() { pthread_setcancelstate(before_, nullptr); }

private:
    int before_ = 0;
};

} // namespace chn
