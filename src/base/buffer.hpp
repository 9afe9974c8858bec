#pragma once

#include "base/memory.hpp"

namespace chn {

// Growable bytes that are never zero-filled: 64-byte aligned, and followed by Memory::padding spare bytes.
// A borrowed buffer has neither promise, and is copied before it grows.
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(MemoryPtr memory) : memory_(std::move(memory)) {}
    Buffer(Buffer &&other) noexcept { swap(other); }
    Buffer &operator=(Buffer &&other) noexcept;
    ~Buffer() { release(); }

    // `lender` keeps the bytes alive.
    static Buffer borrow(Bytes bytes, std::shared_ptr<const void> lender);

    uint8_t *data() { return data_; }
    const uint8_t *data() const { return data_; }
    size_t size() const { return size_; }
    size_t capacity() const { return capacity_; }
    bool empty() const { return size_ == 0; }
    Bytes bytes() const { return {data_, size_}; }
    const MemoryPtr &memory() const { return memory_; }

    template <class T>
    T *as() {
        return reinterpret_cast<T *>(data_);
    }
    template <class T>
    const T *as() const {
        return reinterpret_cast<const T *>(data_);
    }

    // Makes room for `capacity` bytes in all, with no doubling.
    void reserve(size_t capacity) {
        if (capacity > capacity_) reallocate(capacity);
    }

    bool has_room(size_t count) const { return size_ + count <= capacity_; }

    // Adds `count` uninitialised bytes and returns them.
    uint8_t *extend(size_t count) {
        if (!has_room(count)) [[unlikely]]
            grow(count);
        return extend_in_room(count);
    }
    uint8_t *extend_in_room(size_t count) {
        size_ += count;
        return data_ + size_ - count;
    }

    void extend_zeroed(size_t count) {
        if (count != 0) std::memset(extend(count), 0, count);
    }

    void append(Bytes bytes) { copy_bytes(extend(bytes.size()), bytes.data(), bytes.size()); }

    template <class T>
    void push(T value) {
        store(extend(sizeof value), value);
    }

    void push_varuint(uint64_t value) {
        const uint8_t *end = store_varuint(extend(max_varuint_size), value);
        size_ = static_cast<size_t>(end - data_);
    }

    // `size` is at most the capacity or the present size.
    void set_size(size_t size) { size_ = size; }
    void clear() { size_ = 0; }

    // Empties the buffer and gives its memory back.
    void release() noexcept;
    void swap(Buffer &other) noexcept;

private:
    void grow(size_t count);
    void reallocate(size_t capacity);

    uint8_t *data_ = nullptr;
    size_t size_ = 0;
    size_t capacity_ = 0; // 0 while borrowed
    MemoryPtr memory_;
    std::shared_ptr<const void> lender_;
};

} // namespace chn
