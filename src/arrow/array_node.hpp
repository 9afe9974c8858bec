#pragma once

// An exported array in the making, and then the private data that keeps its buffers alive.

#include "arrow/field.hpp"

namespace chn::arrow {

// Shares the ownership of the block, or of the temporary column, that the column lies in.
using ColumnPtr = std::shared_ptr<const Column>;

inline ColumnPtr child_of(const ColumnPtr &column, size_t index) {
    return {column, &column->children[index]};
}

// One byte a row, nonzero for a row that is marked; null if none is.
using Marks = const uint8_t *;

inline bool is_marked(Marks marks, size_t row) {
    return marks != nullptr && marks[row] != 0;
}

class ArrayNode {
public:
    ArrayNode(size_t rows, MemoryPtr memory) : rows_(rows), memory_(std::move(memory)) {}

    // Each of these adds the next buffer.
    void add_validity(Marks nulls);
    void add_bits(const uint8_t *bytes);
    void share(const ColumnPtr &owner, const Buffer &buffer);
    // Those of a STRING or an ARRAY: shared if they are large, and else copied.
    void add_offsets(const ColumnPtr &column, bool are_large);
    template <class T>
    T *add_buffer(size_t count) {
        Buffer &made = made_.emplace_back(memory_);
        made.extend(count * sizeof(T));
        add_pointer(made);
        return made.as<T>();
    }

    void set_all_null() { null_count_ = rows_; }
    void add_child(ArrayNode child) { children_.push_back(std::move(child).publish()); }
    void set_dictionary(ArrayNode keys) { dictionary_ = std::move(keys).publish(); }

    Owned<ArrowArray> publish() &&;

private:
    void add_pointer(const Buffer &buffer);

    size_t rows_;
    size_t null_count_ = 0;
    MemoryPtr memory_;
    ColumnPtr shared_;
    std::vector<Buffer> made_;
    std::vector<const void *> buffers_;
    std::vector<Owned<ArrowArray>> children_;
    std::vector<ArrowArray *> child_pointers_;
    Owned<ArrowArray> dictionary_;
};

// These add the buffers that follow the validity bitmap. The values of `hidden` rows may be anything.
void export_fixed(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden);
void export_strings(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden);
// Dynamic, JSON and Variant, as text or in the binary form.
void export_serialized(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden);
// LowCardinality(String) and Enum.
void export_dictionary(ArrayNode &node, const Field &field, const Column &column, Marks hidden);
void export_enum_labels(ArrayNode &node, const Field &field, const Column &column, Marks hidden);

} // namespace chn::arrow
