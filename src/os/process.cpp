#include "os/process.hpp"

#include <atomic>
#include <chrono>
#include <uv.h>

namespace chn {
namespace {

std::atomic<uint32_t> fork_count{0};
std::mutex shared_state_mutex;

// Counting forks spares every call a getpid().
void watch_forks() {
    static const bool is_watching =
        call_around_forks([] { shared_state_mutex.lock(); }, [] { shared_state_mutex.unlock(); },
                          [] {
                              fork_count++;
                              shared_state_mutex.unlock();
                          });
    if (!is_watching) throw std::bad_alloc();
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
    std::array<char, UV_MAXHOSTNAMESIZE> name{};
    size_t size = name.size();
    return uv_os_gethostname(name.data(), &size) == 0 ? name.data() : "";
}

} // namespace chn
