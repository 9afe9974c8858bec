// LowCardinality. Under Nullable the wire has no null map: key 0 stands for NULL.

#include "native/codec.hpp"

#include <algorithm>
#include <numeric>

namespace chn {
namespace {

constexpr uint64_t dictionary_version = 1;
constexpr uint64_t index_width_mask = 0xFF;
constexpr uint64_t has_keys_flag = 0x200;
constexpr uint64_t new_dictionary_flag = 0x400;

size_t index_width_of(uint64_t flags) {
    if ((flags & index_width_mask) > 3 ||
        (flags & ~(index_width_mask | new_dictionary_flag)) != has_keys_flag) {
        fail(CHN_ERR_FORMAT, "a LowCardinality has the flags ", flags, ", which Native does not allow");
    }
    return size_t{1} << (flags & index_width_mask);
}

Task<> read_keys(Reading &reading, Column &keys, uint64_t count) {
    const bool nullable = keys.layout == CHN_LAYOUT_NULLABLE;
    Column &plain = nullable ? keys.children[0] : keys;
    ReadPlan plan;
    if (plain.layout == CHN_LAYOUT_STRING) {
        co_await read_length_prefixed(reading, plain, count);
    } else {
        co_await read_dense(reading, plain, plan, count);
    }
    keys.rows = count;
    if (!nullable || count == 0) co_return;
    keys.values.push<uint8_t>(1);
    keys.values.extend_zeroed(count - 1);
}

bool only_first_key_is_null(const Column &keys) {
    const Bytes nulls = keys.values.bytes();
    return nulls[0] != 0 && largest_index(nulls.data() + 1, 1, nulls.size() - 1) == 0;
}

// The same values, with a new first key that all NULLs refer to.
Column with_null_key_first(const Column &column, Budget &budget) {
    const Column &keys = column.children[0];
    std::vector<uint64_t> order(keys.rows + 1);
    std::iota(order.begin() + 1, order.end(), 0);
    Column result(column.type, column.memory());
    result.children[0] = take_rows(keys, order, budget);
    for (size_t row = 0; row < column.rows; row++) {
        const size_t index = column.index_at(row);
        result.push_index(keys.null_at(index) ? 0 : index + 1);
    }
    return result;
}

} // namespace

Task<> read_dictionary_prefix(Reading &reading) {
    const uint64_t version = co_await reading.in.fixed<uint64_t>();
    if (version != dictionary_version) fail(CHN_ERR_FORMAT, "unknown LowCardinality version ", version);
}

Task<> read_dictionary(Reading &reading, Column &column, uint64_t rows) {
    if (rows == 0 && !reading.format.empty_dictionaries) co_return;
    Input &in = reading.in;
    const uint64_t flags = co_await in.fixed<uint64_t>();
    column.width = index_width_of(flags);
    const uint64_t key_count = co_await in.fixed<uint64_t>();
    co_await read_keys(reading, column.children[0], key_count);

    const uint64_t count = co_await in.fixed<uint64_t>();
    if (count != rows) fail(CHN_ERR_FORMAT, "a LowCardinality has ", count, " indexes for ", rows, " rows");
    reading.budget.charge(rows, column.width);
    co_await in.append_to(column.values, rows * column.width);
    const uint64_t largest = largest_index(column.values.data(), column.width, rows);
    if (rows != 0 && largest >= key_count) {
        fail(CHN_ERR_FORMAT, "a LowCardinality index is ", largest, ", but there are ", key_count, " keys");
    }
}

WritePlan write_dictionary_prefix(Writing &writing, const Column &column, const Type &sent_as) {
    const Column &keys = column.children[0];
    if (sent_as.layout != CHN_LAYOUT_DICTIONARY) {
        const RowList rows = widen_indexes(column.values, column.width);
        return write_prefix(writing, writing.keep(take_rows(keys, rows.span(), writing.unlimited)));
    }
    writing.out.fixed(dictionary_version);
    WritePlan plan;
    plan.column = &column;
    if (column.rows != 0 && keys.layout == CHN_LAYOUT_NULLABLE && !only_first_key_is_null(keys)) {
        plan.column = &writing.keep(with_null_key_first(column, writing.unlimited));
    }
    return plan;
}

Task<> write_dictionary(Writing &writing, const Column &column) {
    if (column.rows == 0 && !writing.format.empty_dictionaries) co_return;
    const Column &keys = column.children[0];
    const Column &plain = keys.layout == CHN_LAYOUT_NULLABLE ? keys.children[0] : keys;
    const auto width_code = static_cast<uint64_t>(std::countr_zero(column.width));
    writing.out.fixed(has_keys_flag | new_dictionary_flag | width_code);
    writing.out.fixed<uint64_t>(plain.rows);
    if (plain.layout == CHN_LAYOUT_STRING) {
        co_await write_length_prefixed(writing, plain);
    } else {
        writing.borrow(plain.values.bytes());
    }
    writing.out.fixed<uint64_t>(column.rows);
    writing.borrow(column.values.bytes());
    co_await writing.out.room();
}

} // namespace chn
