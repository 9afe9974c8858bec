#pragma once

#include "base/error.hpp"

#include <algorithm>

namespace chn::arrow {

// A value that cannot be converted. On the way out, each container turns `row` into a row of its own.
struct RowError : Error {
    RowError(Error cause, size_t failed_row) : Error(std::move(cause)), row(failed_row) {}
    size_t row;
};

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_row(size_t row, const Parts &...parts) {
    throw RowError(Error(CHN_ERR_VALUE, concat(parts...)), row);
}

// Calls `step` with each row, and adds the row to its failure.
template <class Step>
void for_each_row(size_t count, Step &&step) {
    size_t row = 0;
    try {
        for (; row < count; row++) step(row);
    } catch (Error &error) {
        throw RowError(std::move(error), row);
    }
}

// Runs `convert` on a child, whose rows `parent_row` maps to the parent's.
template <class ParentRow, class Convert>
auto in_child(ParentRow &&parent_row, Convert &&convert) {
    try {
        return convert();
    } catch (RowError &error) {
        error.row = parent_row(error.row);
        throw;
    }
}

// The same for the elements of `rows` lists.
template <class Convert>
auto in_elements(const uint64_t *offsets, size_t rows, Convert &&convert) {
    const uint64_t *ends = offsets + 1;
    return in_child(
        [=](size_t element) {
            return static_cast<size_t>(std::upper_bound(ends, ends + rows, element) - ends);
        },
        convert);
}

// Runs `convert` on a whole column, and puts the place of a failure into its message.
template <class Convert>
auto in_column(std::string_view name, uint64_t first_row, Convert &&convert) {
    try {
        return convert();
    } catch (const RowError &error) {
        fail(error.status, "row ", first_row + error.row, ", column ", in_quotes(name), ": ", error.message);
    } catch (const Error &error) {
        fail(error.status, "column ", in_quotes(name), ": ", error.message);
    }
}

} // namespace chn::arrow
