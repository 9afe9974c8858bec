// Undoes detached, replicated and sparse columns.

#include "compress/frame_reader.hpp"
#include "native/kind_stack.hpp"

namespace chn {
namespace {

// The rows of a sparse column that hold a value.
class GapReader {
public:
    GapReader(uint64_t rows, const MemoryPtr &memory) : rows_(rows), places_(memory) {}

    // Takes the gaps that are whole in the input. Returns whether the last one was among them.
    bool take_gaps(Input &in) {
        uint64_t gap = 0;
        while (const size_t size = load_varuint(in.bytes(), gap)) {
            in.consume(size);
            const bool last = (gap & last_gap_flag) != 0;
            gap &= ~last_gap_flag;
            if (last ? gap != rows_ - next_row_ : gap >= rows_ - next_row_) {
                fail(CHN_ERR_FORMAT, "the gaps of a sparse column do not add up to its ", rows_, " rows");
            }
            if (last) return true;
            places_.push(next_row_ + gap);
            next_row_ += gap + 1;
        }
        return false;
    }

    std::span<const uint64_t> places() const { return places_.span(); }

private:
    uint64_t rows_;
    uint64_t next_row_ = 0;
    RowList places_;
};

Task<> read_sparse(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    Input &in = reading.in;
    GapReader gaps(rows, column.memory());
    while (!gaps.take_gaps(in)) co_await in.need(in.available() + 1);

    const size_t count = gaps.places().size();
    if (column.layout == CHN_LAYOUT_NULLABLE) {
        // The gaps are the NULLs, so there is no null map.
        co_await read_dense(reading, column.children[0], plan.children[0], count);
        column.values.extend_zeroed(count);
        column.rows = count;
    } else {
        co_await read_dense(reading, column, plan, count);
    }
    column = spread_rows(std::move(column), gaps.places(), rows, reading.budget);
}

Task<> read_elements(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    return plan.kinds.sparse ? read_sparse(reading, column, plan, rows)
                             : read_dense(reading, column, plan, rows);
}

Task<> read_replicated(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    Input &in = reading.in;
    const uint64_t count = co_await in.varuint();
    if (count != rows)
        fail(CHN_ERR_FORMAT, "a replicated column has ", count, " indexes for ", rows, " rows");
    const uint8_t width = co_await in.fixed<uint8_t>();
    if (!std::has_single_bit(width) || width > sizeof(uint64_t)) {
        fail(CHN_ERR_FORMAT, "a replicated column has indexes of ", width, " bytes");
    }
    Buffer indexes(column.memory());
    reading.budget.charge(rows, sizeof(uint64_t));
    co_await in.append_to(indexes, rows * width);

    const uint64_t elements = co_await in.varuint();
    check_limit("the number of replicated values", elements, "max_block_rows", reading.limits.max_block_rows);
    const uint64_t largest = largest_index(indexes.data(), width, rows);
    if (rows != 0 && largest >= elements) {
        fail(CHN_ERR_FORMAT, "a replicated index is ", largest, ", but there are ", elements, " values");
    }
    co_await read_elements(reading, column, plan, elements);
    const RowList order = widen_indexes(indexes, width);
    column = take_rows(column, order.span(), reading.budget);
}

Task<> read_prefix_and_body(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    co_await read_prefix(reading, column, plan);
    co_await read_body(reading, column, plan, rows);
}

// The blob is compression frames that hold the prefix and the body.
void decode_blob(const Reading &outer, const Buffer &blob, Column &column, ReadPlan &plan, uint64_t rows) {
    Input wire;
    wire.view(blob.bytes());
    FrameReader frames(outer.limits, column.memory());
    Reading inner{frames.plain(), outer.format, outer.limits, outer.budget, outer.types};
    Task<> body = read_prefix_and_body(inner, column, plan, rows);
    Task<> driver = frames.drive(wire, body);
    if (!driver.done()) fail(CHN_ERR_FORMAT, "a detached column is shorter than its values");
    driver.take();
    body.take();
    if (wire.available() != 0 || frames.plain().available() != 0) {
        fail(CHN_ERR_FORMAT, "a detached column is longer than its values");
    }
}

Task<> read_detached(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    const uint64_t size = co_await reading.in.varuint();
    check_limit("a detached column's size", size, "max_block_bytes", reading.limits.max_block_bytes);
    Buffer blob(column.memory());
    co_await reading.in.append_to(blob, size);
    decode_blob(reading, blob, column, plan, rows);
}

} // namespace

Task<> read_body(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    if (plan.kinds.replicated) return read_replicated(reading, column, plan, rows);
    return read_elements(reading, column, plan, rows);
}

Task<> read_column(Reading &reading, Column &column, uint64_t rows) {
    ReadPlan plan;
    if (reading.format.revision.has(Gate::serialization_kinds)) {
        const uint8_t has_kinds = co_await reading.in.fixed<uint8_t>();
        if (has_kinds > 1) fail(CHN_ERR_FORMAT, "its serialization flag is ", hex_byte(has_kinds));
        if (has_kinds != 0) co_await read_kinds(reading.in, column, plan, true);
    }
    if (rows == 0) co_return;
    if (plan.kinds.detached) {
        co_await read_detached(reading, column, plan, rows);
    } else if (column.layout == CHN_LAYOUT_FIXED || column.layout == CHN_LAYOUT_STRING) {
        co_await read_body(reading, column, plan, rows);
    } else {
        co_await read_prefix_and_body(reading, column, plan, rows);
    }
}

} // namespace chn
