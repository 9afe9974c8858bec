// Strings, and the binary form of Dynamic and JSON.

#include "arrow/import_column.hpp"
#include "arrow/metadata.hpp"
#include "builder/check.hpp"
#include "native/value_reader.hpp"

namespace chn::arrow {
namespace {

bool is_binary_json(std::string_view bytes) {
    return bytes.starts_with(binary_json_mark);
}

// JSON that the server sent as text stays text in the binary form.
bool starts_with_binary_json(const Slice &slice) {
    size_t first = 0;
    while (first < slice.rows() && !slice.is_present(first)) first++;
    return first < slice.rows() && is_binary_json(slice.bytes_at(first));
}

} // namespace

bool is_encoded(const Slice &slice) {
    const Source &source = slice.source();
    if (!source.holds_bytes() || source.is_text) return false;
    if (!source.is_exported(Family::json)) return source.is_encoded;
    return starts_with_binary_json(slice);
}

bool import_strings(const Importing &importing, const Slice &slice, Column &column) {
    const Source &source = slice.source();
    if (!source.holds_bytes() || source.is_uuid || source.is_stored_form() || is_encoded(slice)) return false;
    if (slice.is_contiguous() && slice.source().kind == SourceKind::bytes) {
        const size_t first = import_offsets(importing, slice, column);
        column.rows = slice.rows();
        if (const size_t size = column.start(column.rows); size != 0) {
            if (slice.buffer(2) == nullptr) slice.fail_array("lacks a buffer");
            column.values = Buffer::borrow({slice.buffer(2) + first, size}, importing.batch);
        }
    } else {
        column.offsets.reserve((slice.rows() + 1) * sizeof(uint64_t));
        for_each_row(slice.rows(), [&](size_t row) {
            column.push_string(slice.is_present(row) ? slice.bytes_at(row) : "");
        });
    }
    return !find_bad_value(column, importing.rules);
}

bool import_json(const Slice &slice, Column &column) {
    const Source &source = slice.source();
    if (!source.holds_bytes() || source.is_text || !starts_with_binary_json(slice)) return false;
    if (source.exported && !interchangeable(*source.exported, *column.type)) return false;
    import_encoded(slice, column);
    return true;
}

void import_encoded(const Slice &slice, Column &column) {
    const Limits limits;
    Budget budget(limits.max_block_bytes);
    Input in;
    ValueReader reader(in, limits, budget);
    for_each_row(slice.rows(), [&](size_t row) {
        if (!slice.is_present(row)) return append_defaults(column, 1, budget);
        std::string_view bytes = slice.bytes_at(row);
        if (column.layout == CHN_LAYOUT_OBJECT) {
            if (!is_binary_json(bytes))
                fail(CHN_ERR_VALUE, "one batch cannot mix JSON as text with the binary form");
            bytes.remove_prefix(1);
        }
        in.view(as_bytes(bytes));
        if (!reader.try_read(column)) {
            Task<> value = reader.read(column, 1);
            if (!value.done()) fail(CHN_ERR_VALUE, "the value is shorter than its type needs");
            value.take();
        }
        if (in.available() != 0) fail(CHN_ERR_VALUE, "the value is longer than its type needs");
    });
    finish_values(column, budget);
}

} // namespace chn::arrow
