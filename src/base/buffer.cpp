#include "base/buffer.hpp"

#include <algorithm>
#include <utility>

namespace chn {

Buffer &Buffer::operator=(Buffer &&other) noexcept {
    Buffer taken(std::move(other));
    swap(taken);
    return *this;
}

Buffer Buffer::borrow(Bytes bytes, std::shared_ptr<const void> lender) {
    Buffer buffer;
    buffer.data_ = const_cast<uint8_t *>(bytes.data());
    buffer.size_ = bytes.size();
    buffer.lender_ = std::move(lender);
    return buffer;
}

void Buffer::release() noexcept {
    if (capacity_ != 0) Memory::give(memory_.get(), {data_, capacity_});
    lender_.reset();
    data_ = nullptr;
    size_ = 0;
    capacity_ = 0;
}

void Buffer::swap(Buffer &other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    memory_.swap(other.memory_);
    lender_.swap(other.lender_);
}

void Buffer::grow(size_t count) {
    if (size_ + count != 0) reallocate(std::max(size_ + count, 2 * capacity_));
}

void Buffer::reallocate(size_t capacity) {
    const size_t size = size_;
    const MutableBytes chunk = Memory::take(memory_.get(), std::max(capacity, size));
    copy_bytes(chunk.data(), data_, size);
    release();
    data_ = chunk.data();
    size_ = size;
    capacity_ = chunk.size();
}

} // namespace chn
