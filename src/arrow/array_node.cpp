#include "arrow/array_node.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace chn::arrow {
namespace {

// Bit i is set if byte i is not zero.
uint8_t nonzero_bytes(uint64_t bytes) {
    constexpr uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    const uint64_t top_bits = (((bytes & low_bits) + low_bits) | bytes) & ~low_bits;
    return static_cast<uint8_t>(top_bits * 0x0002040810204081 >> 56);
}

void pack_bits(const uint8_t *bytes, size_t count, uint8_t flip, uint8_t *bits) {
    for (size_t i = 0; i < count / 8; i++) bits[i] = nonzero_bytes(load<uint64_t>(bytes + 8 * i)) ^ flip;
    if (count % 8 == 0) return;
    uint64_t rest = 0;
    std::memcpy(&rest, bytes + count - count % 8, count % 8);
    bits[count / 8] = nonzero_bytes(rest) ^ flip;
}

} // namespace

void ArrayNode::add_validity(Marks nulls) {
    size_t count = 0;
    for (size_t row = 0, end = nulls != nullptr ? rows_ : 0; row < end; row++)
        count += nulls[row] != 0 ? 1 : 0;
    null_count_ = count;
    if (count == 0) return buffers_.push_back(nullptr);
    pack_bits(nulls, rows_, 0xFF, add_buffer<uint8_t>((rows_ + 7) / 8));
}

void ArrayNode::add_bits(const uint8_t *bytes) {
    pack_bits(bytes, rows_, 0, add_buffer<uint8_t>((rows_ + 7) / 8));
}

void ArrayNode::add_offsets(const ColumnPtr &column, bool are_large) {
    if (are_large) return share(column, column->offsets);
    const uint64_t *offsets = column->offsets.as<uint64_t>();
    if (offsets[column->rows] > INT32_MAX) {
        fail(CHN_ERR_LIMIT,
             "a block has 2^31 bytes or elements in one column, which is past the 32-bit offsets of "
             "a map, or of chn.arrow_offsets=small: lower the setting max_block_size");
    }
    std::transform(offsets, offsets + column->rows + 1, add_buffer<int32_t>(column->rows + 1),
                   [](uint64_t offset) { return static_cast<int32_t>(offset); });
}

void ArrayNode::share(const ColumnPtr &owner, const Buffer &buffer) {
    shared_ = owner;
    add_pointer(buffer);
}

void ArrayNode::add_pointer(const Buffer &buffer) {
    // Some consumers refuse a null pointer even for an empty buffer.
    alignas(Memory::alignment) static constexpr uint64_t nothing = 0;
    buffers_.push_back(buffer.empty() ? static_cast<const void *>(&nothing) : buffer.data());
}

Owned<ArrowArray> ArrayNode::publish() && {
    auto node = std::make_unique<ArrayNode>(std::move(*this));
    for (Owned<ArrowArray> &child : node->children_) node->child_pointers_.push_back(child.get());
    node->buffers_.reserve(1); // the list may be empty, but not null

    ArrowArray array{};
    array.length = static_cast<int64_t>(node->rows_);
    array.null_count = static_cast<int64_t>(node->null_count_);
    array.n_buffers = static_cast<int64_t>(node->buffers_.size());
    array.buffers = node->buffers_.data();
    array.n_children = static_cast<int64_t>(node->children_.size());
    array.children = node->child_pointers_.data();
    array.dictionary = node->dictionary_ ? node->dictionary_.get() : nullptr;
    array.release = release_private<ArrayNode>;
    array.private_data = node.release();
    return Owned(array);
}

} // namespace chn::arrow
