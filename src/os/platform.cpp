#include "base/platform.hpp"

#include "os/process.hpp"
#include "os/socket_api.hpp"

#include <uv.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace chn {

#ifdef __linux__

void advise_huge_pages(MutableBytes memory) noexcept {
    constexpr size_t huge_page = size_t{2} << 20;
    const size_t skipped = -reinterpret_cast<uintptr_t>(memory.data()) % huge_page;
    if (memory.size() < skipped + huge_page) return;
    madvise(memory.data() + skipped, (memory.size() - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void map_pages_now(MutableBytes memory) noexcept {
    const size_t skew = reinterpret_cast<uintptr_t>(memory.data()) % static_cast<size_t>(getpagesize());
    constexpr int populate_for_writing = 23; // MADV_POPULATE_WRITE, which musl and old glibc do not name
    madvise(memory.data() - skew, memory.size() + skew, populate_for_writing);
}

void discard_pages(MutableBytes memory) noexcept {
    const auto page = static_cast<size_t>(getpagesize());
    const size_t head = std::min(-reinterpret_cast<uintptr_t>(memory.data()) % page, memory.size());
    size_t whole = (memory.size() - head) / page * page;
    // It fails for pages that are locked.
    if (madvise(memory.data() + head, whole, MADV_DONTNEED) != 0) whole = 0;
    std::memset(memory.data(), 0, head);
    std::memset(memory.data() + head + whole, 0, memory.size() - head - whole);
}

int64_t coarse_clock_ms() noexcept {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

#else

void advise_huge_pages(MutableBytes /*memory*/) noexcept {}

void map_pages_now(MutableBytes /*memory*/) noexcept {}

void discard_pages(MutableBytes memory) noexcept {
    std::memset(memory.data(), 0, memory.size());
}

int64_t coarse_clock_ms() noexcept {
    return monotonic_now();
}

#endif

int64_t process_id() noexcept {
    return uv_os_getpid();
}

std::string ip_address_bytes(const std::string &text) {
    if (text.find('\0') != std::string::npos) return {};
    char bytes[16];
    if (inet_pton(AF_INET, text.c_str(), bytes) == 1) return {bytes, 4};
    if (inet_pton(AF_INET6, text.c_str(), bytes) == 1) return {bytes, 16};
    return {};
}

} // namespace chn
