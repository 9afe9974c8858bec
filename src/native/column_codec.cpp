// Dispatch by layout, and the layouts that have no state of their own.

#include "native/aggregate_state.hpp"
#include "native/codec.hpp"
#include "native/value_reader.hpp"
#include "types/binary.hpp"

#include <algorithm>

namespace chn {
namespace {

bool has_prefix(const Column &column) {
    return column.layout != CHN_LAYOUT_FIXED && column.layout != CHN_LAYOUT_STRING;
}

Task<> read_items(Reading &reading, Buffer &buffer, uint64_t count, size_t width) {
    reading.budget.charge(count, width);
    return reading.in.append_to(buffer, count * width);
}

// Nothing and Tuple() take one meaningless byte a row.
Task<> skip_placeholders(Reading &reading, Column &column, uint64_t rows) {
    Buffer ignored(column.memory());
    co_await read_items(reading, ignored, rows, 1);
    if (column.layout == CHN_LAYOUT_FIXED) column.values.extend_zeroed(rows);
}

Task<> write_placeholders(Output &out, size_t rows) {
    while (rows != 0) {
        const size_t count = std::min(rows, Output::high_water);
        std::memset(out.reserve(count), '0', count);
        out.advance(count);
        rows -= count;
        co_await out.room();
    }
}

Task<> read_states(Reading &reading, Column &column, uint64_t rows, size_t depth) {
    if (rows == 0) co_return;
    const StateLayout layout = state_layout(column.stored_type());
    ValueReader values(reading.in, reading.limits, reading.budget);
    for (column.rows = 0; column.rows < rows;) co_await read_state(values, layout, column, depth);
}

Task<> read_children(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    if (column.layout == CHN_LAYOUT_NULLABLE) co_await read_items(reading, column.values, rows, 1);
    if (column.layout == CHN_LAYOUT_ARRAY) {
        co_await read_offsets(reading, column, rows);
        rows = column.start(rows);
    }
    for (size_t child = 0; child < column.children.size(); child++) {
        co_await read_body(reading, column.children[child], plan.children[child], rows);
    }
}

Task<> write_children(Writing &writing, const WritePlan &plan) {
    if (plan.column->layout == CHN_LAYOUT_NULLABLE) writing.borrow(plan.column->values.bytes());
    if (plan.column->layout == CHN_LAYOUT_ARRAY) write_offsets(writing, *plan.column);
    for (const WritePlan &child : plan.children) co_await write_dense(writing, child);
}

Task<> write_values(Writing &writing, const Column &column) {
    writing.borrow(column.values.bytes());
    co_await writing.out.room();
}

} // namespace

void check_depth(size_t depth, const Limits &limits) {
    check_limit("the nesting depth", depth, "max_type_depth", limits.max_type_depth);
}

Task<TypePtr> read_type(Reading &reading) {
    Input &in = reading.in;
    if (reading.format.binary_types) {
        TypePtr type = co_await read_binary_type(in, reading.limits);
        co_return type;
    }
    const uint64_t size = co_await in.varuint();
    check_limit("a type's length", size, "max_type_bytes", reading.limits.max_type_bytes);
    co_await in.need(size);
    const std::string_view text = as_text(in.bytes().first(size));
    in.consume(size);
    co_return reading.types.parse(text, reading.limits);
}

void write_type(Writing &writing, const Type &type, std::string_view text) {
    if (writing.format.binary_types) {
        Buffer encoded;
        append_binary_type(encoded, type);
        writing.out.write(encoded.bytes());
    } else {
        writing.out.string(text);
    }
}

Task<> read_child_prefixes(Reading &reading, Column &column, ReadPlan &plan, size_t count) {
    plan.children.resize(column.children.size());
    for (size_t child = 0; child < count; child++) {
        plan.children[child].depth = plan.depth + 1;
        if (!has_prefix(column.children[child])) continue;
        co_await read_prefix(reading, column.children[child], plan.children[child]);
    }
}

Task<> read_prefix(Reading &reading, Column &column, ReadPlan &plan) {
    // Dynamic and JSON nest as deep as their data says, whatever the column's type.
    check_depth(plan.depth, reading.limits);
    if (column.layout == CHN_LAYOUT_DICTIONARY) {
        co_await read_dictionary_prefix(reading);
    } else if (column.layout == CHN_LAYOUT_OBJECT) {
        co_await read_object_prefix(reading, column, plan);
    } else if (column.stored_type().kind == CHN_KIND_DYNAMIC) {
        co_await read_dynamic_prefix(reading, column, plan);
    } else {
        if (column.layout == CHN_LAYOUT_VARIANT) co_await read_variant_mode(reading, plan);
        co_await read_child_prefixes(reading, column, plan, column.children.size());
    }
}

WritePlan write_prefix(Writing &writing, const Column &column, const Type &sent_as) {
    if (column.layout == CHN_LAYOUT_DICTIONARY) return write_dictionary_prefix(writing, column, sent_as);
    if (column.stored_type().kind == CHN_KIND_JSON) return write_object_prefix(writing, column, sent_as);
    if (column.stored_type().kind == CHN_KIND_DYNAMIC) return write_dynamic_prefix(writing, column);
    if (column.layout == CHN_LAYOUT_VARIANT) write_variant_mode(writing);

    WritePlan plan;
    plan.column = &column;
    for (size_t child = 0; child < column.children.size(); child++) {
        plan.children.push_back(
            write_prefix(writing, column.children[child], *sent_as.stored().children[child]));
    }
    return plan;
}

WritePlan write_prefix(Writing &writing, const Column &column) {
    return write_prefix(writing, column, *column.type);
}

Task<> read_offsets(Reading &reading, Column &column, uint64_t rows) {
    co_await read_items(reading, column.offsets, rows, sizeof(uint64_t));
    if (!is_ascending(column.offsets.as<uint64_t>(), rows + 1)) {
        fail(CHN_ERR_FORMAT, "an offset is smaller than the one before it");
    }
}

void write_offsets(Writing &writing, const Column &column) {
    writing.borrow(column.offsets.bytes().subspan(sizeof(uint64_t)));
}

Task<> read_dense(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    column.rows = rows;
    switch (column.stored_type().kind) {
    case CHN_KIND_NOTHING: return skip_placeholders(reading, column, rows);
    case CHN_KIND_STRING: return read_strings(reading, column, rows);
    case CHN_KIND_QBIT: return read_qbit(reading, column, rows);
    case CHN_KIND_AGGREGATE_FUNCTION: return read_states(reading, column, rows, plan.depth);
    case CHN_KIND_LOW_CARDINALITY: return read_dictionary(reading, column, rows);
    case CHN_KIND_DYNAMIC: return read_dynamic(reading, column, plan, rows);
    case CHN_KIND_JSON: return read_object(reading, column, plan, rows);
    default: break;
    }
    if (column.layout == CHN_LAYOUT_FIXED) return read_items(reading, column.values, rows, column.width);
    if (column.layout == CHN_LAYOUT_VARIANT) return read_variant(reading, column, plan, rows);
    if (column.children.empty()) return skip_placeholders(reading, column, rows);
    return read_children(reading, column, plan, rows);
}

Task<> write_dense(Writing &writing, const WritePlan &plan) {
    const Column &column = *plan.column;
    switch (column.stored_type().kind) {
    case CHN_KIND_NOTHING: return write_placeholders(writing.out, column.rows);
    case CHN_KIND_STRING: return write_strings(writing, column);
    case CHN_KIND_QBIT: return write_qbit(writing, column);
    case CHN_KIND_AGGREGATE_FUNCTION: return write_values(writing, column);
    case CHN_KIND_LOW_CARDINALITY: return write_dictionary(writing, column);
    case CHN_KIND_DYNAMIC: return write_dynamic(writing, plan);
    case CHN_KIND_JSON: return write_object(writing, plan);
    default: break;
    }
    if (column.layout == CHN_LAYOUT_FIXED) return write_values(writing, column);
    if (column.layout == CHN_LAYOUT_VARIANT) return write_variant(writing, plan);
    if (column.children.empty()) return write_placeholders(writing.out, column.rows);
    return write_children(writing, plan);
}

} // namespace chn
