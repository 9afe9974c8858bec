#include "os/process.hpp"

#include "base/platform.hpp"
#include "os/socket_api.hpp"
#include "os/thread_cancel.hpp"

#include <csignal>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

namespace chn {
namespace {

// Threads inherit the mask, so the host's signals are never delivered to ours.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &previous_);
    }
    SignalsBlocked(const SignalsBlocked &) = delete;
    SignalsBlocked &operator=(const SignalsBlocked &) = delete;
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
    sigset_t previous_{};
};

// Under lock_shared_state().
std::array<int, STDERR_FILENO + 1> fillers{};
size_t filler_count = 0;
size_t filler_users = 0;

} // namespace

StandardStreamsHeld::StandardStreamsHeld() {
    const auto lock = lock_shared_state();
    filler_users++;
    for (int fd = 0; fd <= STDERR_FILENO && filler_count < fillers.size(); fd++) {
        if (fcntl(fd, F_GETFD) >= 0) continue;
        const int filler = open_socket(AF_UNIX, SOCK_DGRAM);
        if (filler >= 0) fillers[filler_count++] = filler;
    }
}

StandardStreamsHeld::~StandardStreamsHeld() {
    const auto lock = lock_shared_state();
    if (--filler_users != 0) return;
    while (filler_count != 0) close_descriptor(fillers[--filler_count]);
}

ThreadCancelDeferred::ThreadCancelDeferred() {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_);
}

ThreadCancelDeferred::~ThreadCancelDeferred() {
    pthread_setcancelstate(before_, nullptr);
}

bool call_around_forks(void (*before)(), void (*in_parent)(), void (*in_child)()) {
    return pthread_atfork(before, in_parent, in_child) == 0;
}

std::thread start_thread(std::function<void()> work) {
    const SignalsBlocked blocked;
    return std::thread(std::move(work));
}

bool start_detached_thread(void *(*work)(void *)) {
    const SignalsBlocked blocked;
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, work, nullptr) != 0) return false;
    pthread_detach(thread);
    return true;
}

} // namespace chn
