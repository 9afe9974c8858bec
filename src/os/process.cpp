#include "os/process.hpp"

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <system_error>
#include <unistd.h>

namespace chn {
namespace {

std::atomic<uint32_t> fork_count{0};
std::mutex shared_state_mutex;

// Counting forks spares every call a getpid().
void watch_forks() {
    static const int failure =
        pthread_atfork([] { shared_state_mutex.lock(); }, [] { shared_state_mutex.unlock(); },
                       [] {
                           fork_count++;
                           shared_state_mutex.unlock();
                       });
    if (failure != 0) throw std::bad_alloc();
}

} // namespace

Instant monotonic_now() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

ProcessStamp::ProcessStamp() : forks_(forks_so_far()) {
    watch_forks();
}

uint32_t ProcessStamp::forks_so_far() {
    return fork_count.load(std::memory_order_relaxed);
}

std::unique_lock<std::mutex> lock_shared_state() {
    watch_forks();
    return std::unique_lock(shared_state_mutex);
}

std::string host_name() {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

std::string system_error_text(int code) {
    return std::generic_category().message(code);
}

} // namespace chn
