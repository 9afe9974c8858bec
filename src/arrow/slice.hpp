#pragma once

// Rows of an imported array. Slicing, dictionaries, runs, unions and list views all come down to choosing
// rows, so the conversions see only this.

#include "arrow/row_error.hpp"
#include "arrow/source.hpp"
#include "columns/copy.hpp"

namespace chn::arrow {

enum RowState : uint8_t {
    row_present = 0,
    row_null = 1,
    row_hidden = 2, // under a null that the target has taken care of; any value will do
};

// The interface does not tell the sizes of buffers, so those are trusted to match the lengths and offsets.
// Everything else is checked.
class Slice {
public:
    // Rows that lie side by side, from the array's row `first`.
    Slice(const Source &source, const ArrowArray *array, size_t first, size_t count);
    // The array's rows `picks` (uint64_t), with `states` for them or empty. Only present rows need to be in
    // range.
    Slice(const Source &source, const ArrowArray *array, Buffer picks, Buffer states);

    const Source &source() const { return *source_; }
    const ArrowArray &array() const { return *array_; }
    size_t rows() const { return count_; }
    bool is_contiguous() const { return !picks_; }

    // Where a present row lies in the array's buffers.
    size_t place(size_t row) const { return base_ + (picks_ ? picks_->as<uint64_t>()[row] : row); }
    const uint8_t *buffer(size_t index) const { return static_cast<const uint8_t *>(array_->buffers[index]); }

    // Null if every row is present.
    const uint8_t *states() const { return states_ ? states_->data() : nullptr; }
    bool is_present(size_t row) const { return !states_ || states_->data()[row] == row_present; }

    // With the array's own nulls among the states.
    Slice with_nulls(const MemoryPtr &memory) const;
    // The same after following dictionaries and runs to their values. A data frame's NaN is a null too.
    Slice resolved(const MemoryPtr &memory) const;
    // Every row that is not present becomes hidden.
    Slice with_nulls_hidden() const;
    std::optional<size_t> first_null() const;
    bool hides_nulls() const { return nulls_hidden_; }
    // The state of a row that is not present.
    RowState absence(size_t row) const { return nulls_hidden_ ? row_hidden : RowState{states_->data()[row]}; }

    // The same rows of a child of a struct or a sparse union.
    Slice field(size_t index) const;
    // Some of the rows, all of them present.
    Slice subset(std::span<const uint64_t> rows, const MemoryPtr &memory) const;

    // A present row of fixed width, or of bits.
    const uint8_t *item_at(size_t row) const { return buffer(1) + place(row) * source_->width; }
    bool bit_at(size_t row) const {
        if (source_->width == 1) return *item_at(row) != 0; // arrow.bool8
        return (buffer(1)[place(row) / 8] >> (place(row) % 8) & 1) != 0;
    }
    // Item `index` of a buffer of integers as wide and as signed as the source's.
    int64_t integer_at(size_t buffer_index, size_t index) const;
    // A dictionary's index of a present row, checked.
    size_t key_at(size_t row) const;
    // A present row of any kind of string or binary.
    std::string_view bytes_at(size_t row) const;

    [[noreturn]] void fail_array(std::string_view problem) const;

private:
    void attach(const Source &source, const ArrowArray *array, size_t first, size_t end);
    Slice with_nans_as_nulls(const MemoryPtr &memory) const;
    std::string_view view_at(size_t index) const;
    size_t run_at(size_t row, const Slice &ends, size_t hint) const;

    const Source *source_ = nullptr;
    const ArrowArray *array_ = nullptr;
    size_t base_ = 0;
    size_t count_ = 0;
    size_t picks_end_ = 0; // above every present pick
    std::shared_ptr<const Buffer> picks_;
    std::shared_ptr<const Buffer> states_;
    bool nulls_hidden_ = false;
    bool has_own_nulls_ = false; // they are among the states already
};

} // namespace chn::arrow
