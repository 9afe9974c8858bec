// Everything that is imported from Arrow's strings and binaries.

#include "arrow/import_column.hpp"
#include "arrow/metadata.hpp"
#include "builder/key_index.hpp"
#include "native/aggregate_state.hpp"
#include "native/value_reader.hpp"
#include "values/convert.hpp"
#include "values/json_check.hpp"

namespace chn::arrow {
namespace {

// `convert` stores a present row's value from its bytes.
template <class Convert>
void convert_each_string(const Slice &slice, Column &column, Convert &&convert) {
    column.values.extend_zeroed(slice.rows() * column.width);
    for_each_row(slice.rows(), [&](size_t row) {
        if (slice.is_present(row)) convert(slice.bytes_at(row), column.values.data() + row * column.width);
    });
}

void import_labels(const Slice &slice, Column &column) {
    const Type &type = column.stored_type();
    KeyIndex labels;
    for (const EnumEntry &entry : type.enum_entries) labels.add(KeyIndex::hash(entry.label));
    convert_each_string(slice, column, [&](std::string_view label, uint8_t *to) {
        const size_t entry = labels.find(label, KeyIndex::hash(label), [&type](size_t i) -> std::string_view {
            return type.enum_entries[i].label;
        });
        if (entry == KeyIndex::absent)
            fail(CHN_ERR_VALUE, in_quotes(label), " is not a label of ", in_quotes(type.name()));
        std::memcpy(to, &type.enum_entries[entry].value, type.width);
    });
}

// Whether binary, as against text, is the value as it is stored.
bool takes_raw_bytes(const Source &source, const Type &type) {
    if (type.kind == CHN_KIND_DECIMAL) return source.kind == SourceKind::fixed_bytes;
    return type.kind == CHN_KIND_UUID || type.kind == CHN_KIND_IPV6 ||
           (type.is(Family::integer) && type.width > 8);
}

void import_raw_bytes(const Slice &slice, Column &column) {
    const Type &type = column.stored_type();
    convert_each_string(slice, column, [&type](std::string_view bytes, uint8_t *to) {
        if (bytes.size() != type.width) {
            fail(CHN_ERR_VALUE, "a value of ", type.name(), " has ", type.width, " bytes, not ",
                 bytes.size());
        }
        if (type.kind == CHN_KIND_UUID) return swap_uuid_order(as_bytes(bytes).data(), to);
        std::memcpy(to, bytes.data(), bytes.size());
    });
}

bool is_binary_json(std::string_view bytes) {
    return bytes.starts_with(binary_json_mark);
}

} // namespace

void import_fixed_from_bytes(const Importing &importing, const Slice &slice, Column &column) {
    const Source &source = slice.source();
    const Type &type = column.stored_type();
    const bool is_raw = !source.is_text && takes_raw_bytes(source, type);
    if (source.kind == SourceKind::fixed_bytes && source.width == type.width && type.kind != CHN_KIND_UUID &&
        (is_raw || type.kind == CHN_KIND_FIXED_STRING)) {
        take_same_bytes(importing, slice, column);
    } else if (type.kind == CHN_KIND_FIXED_STRING) {
        convert_each_string(slice, column, [&type](std::string_view bytes, uint8_t *to) {
            if (bytes.size() > type.width)
                fail(CHN_ERR_VALUE, bytes.size(), " bytes are too long for ", type.name());
            copy_bytes(to, bytes.data(), bytes.size());
        });
    } else if (type.is(Family::enumeration)) {
        import_labels(slice, column);
    } else if (is_raw) {
        import_raw_bytes(slice, column);
    } else if (source.is_text) {
        convert_each_string(slice, column,
                            [&type](std::string_view text, uint8_t *to) { store_text(type, text, {}, to); });
    } else {
        fail_conversion(source, type);
    }
}

void import_strings(const Importing &importing, const Slice &slice, Column &column) {
    if (!slice.source().holds_bytes()) fail_conversion(slice.source(), *column.type);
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
    const Type &type = column.stored_type();
    if (type.kind != CHN_KIND_AGGREGATE_FUNCTION) return;
    for_each_row(column.rows,
                 [&](size_t row) { check_aggregate_state(type, as_bytes(column.string_at(row)), Limits{}); });
}

void import_json(const Slice &slice, Column &column) {
    if (!slice.source().holds_bytes()) fail_conversion(slice.source(), *column.type);
    size_t first = 0;
    while (first < slice.rows() && !slice.is_present(first)) first++;
    if (!slice.source().is_text && (first == slice.rows() || is_binary_json(slice.bytes_at(first)))) {
        return import_encoded(slice, column);
    }
    column.hold_json_text();
    for_each_row(slice.rows(), [&](size_t row) {
        const std::string_view text =
            slice.is_present(row) ? skip_byte_order_mark(slice.bytes_at(row)) : "{}";
        check_json_object(text);
        column.push_string(text);
    });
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
