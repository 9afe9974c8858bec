// String columns: a length before each value or, from Gate::string_offsets, all offsets and then all bytes.

#include "base/prefetch.hpp"
#include "native/codec.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t largest_one_byte_length = 0x7F;

void check_string_size(uint64_t size, const Limits &limits) {
    check_limit("a string's length", size, "max_string_bytes", limits.max_string_bytes);
}

// Fixed-size moves are several times faster than memcpy for short strings. Both sides need 32 spare bytes.
void copy_short_string(uint8_t *to, const uint8_t *from, size_t size) {
    constexpr size_t stride = 32;
    std::memcpy(to, from, stride);
    for (size_t done = stride; done < size; done += stride) std::memcpy(to + done, from + done, stride);
}

// Makes room for the strings still to come. Their size is judged from those so far, so that the buffer
// usually grows once, while it is still small.
void reserve_strings(Column &column, size_t done, size_t left, size_t available) {
    const size_t likely_rows = std::min(left, std::max(Input::trusted_size / sizeof(uint64_t), 3 * done));
    if (column.offsets.size() == column.offsets.capacity() || done == 0) {
        column.offsets.reserve(column.offsets.size() + likely_rows * sizeof(uint64_t));
    }

    constexpr size_t sample_bytes = 8192;
    constexpr size_t scant_room = 256;
    const size_t size = column.values.size();
    if (column.values.capacity() - size >= std::min(available, scant_room)) return;
    size_t more = std::min({sample_bytes, available, 32 * std::min(left, sample_bytes)});
    if (done != 0) {
        const double expected =
            1.0625 * static_cast<double>(size) / static_cast<double>(done) * static_cast<double>(left);
        const size_t trusted = std::max(2 * Input::trusted_size, 3 * size);
        more = std::max(static_cast<size_t>(std::min(expected, static_cast<double>(trusted))), size / 8);
    }
    column.values.reserve(size + more + scant_room);
}

// Decodes the strings that are whole in the input and fit the column's room. Returns how many.
size_t decode_string_run(Input &in, Column &column, size_t left, uint64_t limit) {
    // A string is shorter in the column than on the wire, so one bound serves for both.
    const size_t window = std::min(in.available(), column.values.capacity() - column.values.size());
    const size_t most =
        std::min(left, (column.offsets.capacity() - column.offsets.size()) / sizeof(uint64_t));
    const size_t longest_short = std::min<uint64_t>(limit, largest_one_byte_length);
    const uint8_t *from = in.bytes().data();
    const uint8_t *const from_end = from + window;
    uint8_t *const base = column.values.data();
    auto *const ends = reinterpret_cast<uint64_t *>(column.offsets.data() + column.offsets.size());
    size_t filled = column.values.size();

    size_t count = 0;
    for (; count < most && from < from_end; count++) {
        uint64_t size = *from;
        if (size <= longest_short) [[likely]] {
            if (size >= static_cast<size_t>(from_end - from)) break;
            prefetch_ahead(base + filled);
            prefetch_ahead(ends + count);
            copy_short_string(base + filled, from + 1, size);
            from += 1 + size;
        } else {
            uint64_t long_size = 0;
            const size_t length_size = load_varuint({from, from_end}, long_size);
            size = long_size;
            if (length_size == 0 || size > limit || size > static_cast<size_t>(from_end - from) - length_size)
                break;
            std::memcpy(base + filled, from + length_size, size);
            from += length_size + size;
        }
        ends[count] = filled += size;
    }
    in.consume(static_cast<size_t>(from - in.bytes().data()));
    column.values.set_size(filled);
    column.offsets.set_size(column.offsets.size() + count * sizeof(uint64_t));
    return count;
}

Task<> read_one_string(Reading &reading, Column &column, size_t read_ahead) {
    Input &in = reading.in;
    const uint64_t size = co_await in.varuint();
    check_string_size(size, reading.limits);
    reading.budget.charge(size);
    if (size <= Input::modest_read / 2) co_await in.need(size, read_ahead);
    co_await in.append_to(column.values, size);
    column.offsets.push<uint64_t>(column.values.size());
}

Task<> read_offset_strings(Reading &reading, Column &column, uint64_t rows) {
    co_await read_offsets(reading, column, rows);
    const uint64_t total = column.start(rows);
    if (total > reading.limits.max_string_bytes) {
        check_string_size(largest_step(column.offsets.as<uint64_t>(), rows + 1), reading.limits);
    }
    reading.budget.charge(total);
    co_await reading.in.append_to(column.values, total);
}

// Encodes short strings from `row` on, up to one chunk of output. Returns the first row not written.
size_t encode_string_run(Output &out, const Column &column, size_t row) {
    // A borrowed buffer has no padding to read into, so its last bytes are left to the slow path.
    const size_t copyable = column.values.size() - std::min(column.values.size(), Memory::padding);
    const size_t rows = column.rows;
    const uint64_t *const offsets = column.offsets.as<uint64_t>();
    const size_t room = std::min<uint64_t>(Output::high_water, rows - row + offsets[rows] - offsets[row]);
    const uint8_t *const bytes = column.values.data();
    uint8_t *const first = out.reserve(room + largest_one_byte_length + 1);

    uint8_t *to = first;
    for (uint64_t start = offsets[row]; row < rows && to < first + room; row++) {
        const uint64_t end = offsets[row + 1];
        const uint64_t size = end - start;
        if (size > largest_one_byte_length || end >= copyable) break;
        prefetch_ahead(bytes + start);
        prefetch_ahead(offsets + row);
        *to = static_cast<uint8_t>(size);
        copy_short_string(to + 1, bytes + start, size);
        to += 1 + size;
        start = end;
    }
    out.advance(static_cast<size_t>(to - first));
    return row;
}

// Encodes strings of any length until the output is full, or until they are short again.
size_t encode_odd_strings(Writing &writing, const Column &column, size_t row) {
    while (row < column.rows && writing.out.pending() < Output::high_water) {
        const Bytes text = as_bytes(column.string_at(row++));
        writing.out.varuint(text.size());
        writing.borrow(text);
        const bool near_end = column.start(row) + Memory::padding >= column.values.size();
        if (text.size() <= largest_one_byte_length && !near_end) break;
    }
    return row;
}

Task<> write_offset_strings(Writing &writing, const Column &column) {
    write_offsets(writing, column);
    writing.borrow(column.values.bytes());
    co_await writing.out.room();
}

} // namespace

Task<> read_length_prefixed(Reading &reading, Column &column, uint64_t rows) {
    constexpr size_t many_rows = 4096;
    Input &in = reading.in;
    reading.budget.charge(rows, sizeof(uint64_t));
    column.rows = rows;
    for (size_t left = rows; left != 0;) {
        const size_t read_ahead = left < many_rows ? Input::modest_read : Input::bulk_read;
        co_await in.need(1, read_ahead);
        reserve_strings(column, rows - left, left, in.available());
        const size_t size_before = column.values.size();
        left -= decode_string_run(in, column, left, reading.limits.max_string_bytes);
        reading.budget.charge(column.values.size() - size_before);
        if (left == 0 || in.available() == 0) continue;
        // The next string is cut by the end of the input, or is longer than the room that is left.
        reserve_strings(column, rows - left, left, in.available());
        co_await read_one_string(reading, column, read_ahead);
        left--;
    }
}

Task<> read_strings(Reading &reading, Column &column, uint64_t rows) {
    if (reading.format.revision.has(Gate::string_offsets)) return read_offset_strings(reading, column, rows);
    return read_length_prefixed(reading, column, rows);
}

Task<> write_length_prefixed(Writing &writing, const Column &column) {
    for (size_t row = 0; row < column.rows;) {
        row = encode_string_run(writing.out, column, row);
        row = encode_odd_strings(writing, column, row);
        co_await writing.out.room();
    }
}

Task<> write_strings(Writing &writing, const Column &column) {
    if (writing.format.revision.has(Gate::string_offsets)) return write_offset_strings(writing, column);
    return write_length_prefixed(writing, column);
}

} // namespace chn
