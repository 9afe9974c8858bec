#pragma once

#include "base/bytes.hpp"

#include <array>
#include <memory>
#include <mutex>

namespace chn {

// The caller's own allocator, or with null functions the C++ runtime's.
struct Allocator {
    void *(*allocate)(void *context, size_t size, size_t alignment) = nullptr;
    void (*deallocate)(void *context, void *memory, size_t size) = nullptr;
    std::shared_ptr<void> context;
};

// A bounded free list, so that a steady stream of blocks neither allocates nor faults in new pages.
// Thread-safe, since blocks are freed anywhere.
class Memory {
public:
    static constexpr size_t alignment = 64;
    // Allocated past every capacity, so that copy loops may move whole vectors beyond the last byte.
    static constexpr size_t padding = 64;
    static constexpr size_t default_bound = size_t{256} << 20;
    static constexpr size_t idle_bound = size_t{128} << 10;

    explicit Memory(size_t bound = default_bound, Allocator allocator = {})
        : bound_(bound), allocator_(std::move(allocator)) {}
    Memory(const Memory &) = delete;
    Memory &operator=(const Memory &) = delete;
    ~Memory() { trim(); }

    // Uninitialised, and of `size` bytes or more. A null `memory` goes straight to the allocator.
    static MutableBytes take(Memory *memory, size_t size);
    static void give(Memory *memory, MutableBytes chunk) noexcept;

    // Of a chunk from take(). A long run takes no memory until it is written.
    static void zero(const Memory *memory, MutableBytes run) noexcept;

    void trim() noexcept;

    // While no stream is running, only `idle_bound` bytes are kept.
    void begin_stream() noexcept;
    void end_stream() noexcept;

private:
    struct FreeChunk {
        FreeChunk *next;
    };

    static void release(const Memory *memory, MutableBytes chunk) noexcept;
    MutableBytes reuse(size_t size_class);
    bool keep(MutableBytes chunk) noexcept;
    void shrink_to(size_t bytes) noexcept;

    std::mutex mutex_;
    std::array<FreeChunk *, 128> free_{};
    size_t free_bytes_ = 0;
    size_t bound_;
    const Allocator allocator_;
    size_t streams_ = 0;
};

using MemoryPtr = std::shared_ptr<Memory>;

// Marks a running stream for as long as it lives.
class ActiveStream {
public:
    explicit ActiveStream(MemoryPtr memory) : memory_(std::move(memory)) { memory_->begin_stream(); }
    ActiveStream(const ActiveStream &) = delete;
    ActiveStream &operator=(const ActiveStream &) = delete;
    ~ActiveStream() { memory_->end_stream(); }

private:
    MemoryPtr memory_;
};

} // namespace chn
