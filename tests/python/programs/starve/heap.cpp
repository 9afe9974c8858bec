#include "heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<bool> armed, keeps_failing;
std::atomic<long> until_failure, live;

void *try_allocate(size_t size, size_t alignment) noexcept {
    if (armed) {
        const long left = until_failure--;
        if (left == 0 || (left < 0 && keeps_failing)) return nullptr;
    }
    void *memory = nullptr;
    if (posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0) return nullptr;
    live++;
    return memory;
}

void *allocate(size_t size, size_t alignment) {
    void *memory = try_allocate(size, alignment);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

void release(void *memory) noexcept {
    if (memory != nullptr) live--;
    free(memory);
}

} // namespace

void heap::fail_at(long index, bool lasting) {
    until_failure = index;
    keeps_failing = lasting;
    armed = true;
}

bool heap::stop_failing() {
    armed = false;
    return until_failure < 0;
}

long heap::live_allocations() {
    return live;
}

// ASan has its own of each form, so none can be left to its default.
// clang-format off
void *operator new(size_t size) { return allocate(size, 1); }
void *operator new[](size_t size) { return allocate(size, 1); }
void *operator new(size_t size, std::align_val_t to) { return allocate(size, static_cast<size_t>(to)); }
void *operator new(size_t size, const std::nothrow_t &) noexcept { return try_allocate(size, 1); }
void operator delete(void *memory) noexcept { release(memory); }
void operator delete[](void *memory) noexcept { release(memory); }
void operator delete(void *memory, size_t) noexcept { release(memory); }
void operator delete[](void *memory, size_t) noexcept { release(memory); }
void operator delete(void *memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void *memory, size_t, std::align_val_t) noexcept { release(memory); }
// clang-format on
