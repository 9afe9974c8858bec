#pragma once

#include "base/error.hpp"
#include "base/platform.hpp"
#include "builder/buffers.hpp"
#include "builder/quick_puts.hpp"
#include "columns/block.hpp"

#include <ctime>

namespace chn {

// Builds block after block of the same columns, each from rows or from buffers.
class Builder {
public:
    // With a header, it has that one's columns and context.
    Builder(StateCheck check_state, const Block *header);

    // From now on it takes one value for `parameter`, in place of rows.
    void record_into(std::shared_ptr<std::optional<Value>> parameter);
    bool takes_parameters() const { return takes_parameters_; }

    void add_column(std::string name, TypePtr type);
    Slot *slot(size_t column) { return column < slots_.size() ? slots_[column].get() : nullptr; }

    size_t rows() const;
    size_t byte_size() const;
    // Whether a stream of rows should be cut into a block now.
    bool is_due() const;

    // Runs steps of the present row. If one fails, the row is taken back and the error says where.
    template <class Steps>
    void in_row(Steps &&steps) {
        try {
            if (source_ != Source::rows && !takes_parameters_) [[unlikely]]
                begin_rows();
            steps(writer_);
        } catch (...) {
            abandon_row();
        }
    }

    bool is_in_rows() const { return source_ == Source::rows; }
    // Only while it is in rows.
    QuickPuts quick_puts() { return QuickPuts(writer_); }

    // Returns false if the row is unfinished.
    bool try_end_row() {
        if (!is_in_rows() || writer_.next() != nullptr || writer_.container() != nullptr) return false;
        rows_++;
        writer_.restart(slots_[0].get());
        return true;
    }
    void end_row() {
        in_row([this](RowWriter &) {
            if (!try_end_row()) fail_unfinished_row();
        });
    }

    void cancel_row() noexcept;

    // Runs a change to a slot's buffers or children. If it fails, the error names the column.
    template <class Change>
    void in_slot(Slot &slot, Change &&change) {
        try {
            begin_buffers();
            change();
        } catch (Error &error) {
            error.message = concat(place(slot.column_number), ": ", error.message);
            throw;
        }
    }

    // The number that errors give the block's first row.
    void set_first_row(uint64_t first) { first_row_ = first; }

    Block finish();
    void reset() noexcept;

private:
    enum class Source : uint8_t { none, rows, buffers };

    void begin_rows();
    void begin_buffers();
    [[noreturn]] void abandon_row();
    [[noreturn]] void fail_unfinished_row() const;
    bool row_is_begun() const;
    std::string place(size_t column) const;
    Column finish_buffers(size_t column);

    Source source_ = Source::none;
    bool takes_parameters_ = false;
    BuildRules rules_;
    RowWriter writer_;
    size_t rows_ = 0;
    uint64_t first_row_ = 0;
    struct Count {
        size_t rows = 0;
        size_t bytes = 0;
        size_t added_children = 0;
        int64_t at = 0;
    };
    mutable Count counted_; // by the last byte_size()
    int64_t emptied_at_ = coarse_clock_ms();
    std::time_t emptied_in_second_ = std::time(nullptr);
    MemoryPtr memory_ = std::make_shared<Memory>();
    ActiveStream stream_;
    std::vector<std::string> names_;
    std::vector<std::unique_ptr<Slot>> slots_;
};

} // namespace chn
