#include "base/memory.hpp"

#include "base/platform.hpp"

#include <algorithm>
#include <new>

namespace chn {
namespace {

// Sizes go up in quarters of an octave: 64, 80, 96, 112, 128, 160 and so on.
constexpr size_t classes_per_octave = 4;

constexpr size_t size_of_class(size_t size_class) {
    return (classes_per_octave + size_class % classes_per_octave) << (size_class / classes_per_octave + 4);
}

size_t class_of_size(size_t size) {
    if (size <= size_of_class(0)) return 0;
    const auto shift = static_cast<size_t>(std::bit_width(size - 1)) - 3;
    return (shift - 4) * classes_per_octave + ((size - 1) >> shift) - 3;
}

// Faulting a chunk in page by page takes longer than filling it. A caller that keeps its blocks needs new
// pages for each, so they are mapped in one call. Larger chunks are often room to grow into, which may never
// be used, so they only get huge pages.
constexpr size_t smallest_mapped_chunk = size_t{64} << 10;
constexpr size_t smallest_huge_chunk = size_t{8} << 20;

// Large chunks are aligned by hand. glibc's aligned allocation needs a larger gap than the one that it frees,
// so the heap would grow with each of them. The byte before the chunk tells where its allocation starts.
uint8_t *allocate_aligned(size_t size) {
    if (size < smallest_mapped_chunk)
        return static_cast<uint8_t *>(::operator new(size, std::align_val_t{Memory::alignment}));
    auto *start = static_cast<uint8_t *>(::operator new(size + Memory::alignment));
    const size_t skipped = Memory::alignment - reinterpret_cast<uintptr_t>(start) % Memory::alignment;
    start[skipped - 1] = static_cast<uint8_t>(skipped);
    return start + skipped;
}

void free_aligned(uint8_t *chunk, size_t size) noexcept {
    if (size < smallest_mapped_chunk) return ::operator delete(chunk, std::align_val_t{Memory::alignment});
    ::operator delete(chunk - chunk[-1]);
}

} // namespace

MutableBytes Memory::take(Memory *memory, size_t size) {
    if (size > PTRDIFF_MAX / 2) throw std::bad_alloc();
    const size_t wanted = size;
    if (memory != nullptr) {
        const size_t size_class = class_of_size(size);
        const MutableBytes chunk = memory->reuse(size_class);
        if (!chunk.empty()) return chunk;
        size = size_of_class(size_class);
    }
    if (memory != nullptr && memory->allocator_.allocate != nullptr) {
        void *own = memory->allocator_.allocate(memory->allocator_.context.get(), size + padding, alignment);
        if (own == nullptr) throw std::bad_alloc();
        return {static_cast<uint8_t *>(own), size};
    }
    const MutableBytes chunk(allocate_aligned(size + padding), size);
    if (size >= smallest_huge_chunk) advise_huge_pages(chunk);
    if (memory != nullptr && wanted >= smallest_mapped_chunk && wanted <= smallest_huge_chunk) {
        map_pages_now(chunk.first(wanted));
    }
    return chunk;
}

void Memory::zero(const Memory *memory, MutableBytes run) noexcept {
    const bool is_callers = memory != nullptr && memory->allocator_.allocate != nullptr;
    if (run.size() >= smallest_huge_chunk && !is_callers) return discard_pages(run);
    std::ranges::fill(run, 0);
}

void Memory::give(Memory *memory, MutableBytes chunk) noexcept {
    if (memory == nullptr || !memory->keep(chunk)) release(memory, chunk);
}

void Memory::release(const Memory *memory, MutableBytes chunk) noexcept {
    if (memory != nullptr && memory->allocator_.deallocate != nullptr) {
        memory->allocator_.deallocate(memory->allocator_.context.get(), chunk.data(), chunk.size() + padding);
    } else {
        free_aligned(chunk.data(), chunk.size() + padding);
    }
}

MutableBytes Memory::reuse(size_t size_class) {
    const std::lock_guard lock(mutex_);
    const size_t end = std::min(size_class + classes_per_octave, free_.size());
    for (; size_class < end; size_class++) {
        FreeChunk *chunk = free_[size_class];
        if (chunk == nullptr) continue;
        free_[size_class] = chunk->next;
        free_bytes_ -= size_of_class(size_class);
        return {reinterpret_cast<uint8_t *>(chunk), size_of_class(size_class)};
    }
    return {};
}

bool Memory::keep(MutableBytes chunk) noexcept {
    const size_t size_class = class_of_size(chunk.size());
    const std::lock_guard lock(mutex_);
    const size_t bound = streams_ == 0 ? std::min(bound_, idle_bound) : bound_;
    if (size_class >= free_.size() || chunk.size() > bound) return false;
    // The newest chunk is the likeliest to be wanted again, so older ones make room for it.
    shrink_to(bound - chunk.size());
    free_[size_class] = new (chunk.data()) FreeChunk{free_[size_class]};
    free_bytes_ += chunk.size();
    return true;
}

void Memory::shrink_to(size_t bytes) noexcept {
    for (size_t size_class = free_.size(); free_bytes_ > bytes && size_class-- > 0;) {
        while (free_bytes_ > bytes && free_[size_class] != nullptr) {
            FreeChunk *chunk = free_[size_class];
            free_[size_class] = chunk->next;
            free_bytes_ -= size_of_class(size_class);
            release(this, {reinterpret_cast<uint8_t *>(chunk), size_of_class(size_class)});
        }
    }
}

void Memory::trim() noexcept {
    const std::lock_guard lock(mutex_);
    shrink_to(0);
}

void Memory::begin_stream() noexcept {
    const std::lock_guard lock(mutex_);
    streams_++;
}

void Memory::end_stream() noexcept {
    const std::lock_guard lock(mutex_);
    if (--streams_ == 0) shrink_to(idle_bound);
}

} // namespace chn
