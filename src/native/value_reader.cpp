#include "native/value_reader.hpp"

#include "native/aggregate_state.hpp"
#include "native/codec.hpp"
#include "types/binary.hpp"

namespace chn {
namespace {

bool has_raw_value(const Type &type) {
    return type.layout == CHN_LAYOUT_FIXED && type.kind != CHN_KIND_QBIT && type.kind != CHN_KIND_NOTHING;
}

// Empty tuples take no bytes on either side, so only a charge bounds the time spent on an array of them.
constexpr size_t empty_tuple_charge = 256;

} // namespace

bool ValueReader::try_read(Column &column) {
    const Bytes bytes = in.bytes();
    if (column.stored_type().kind != CHN_KIND_DYNAMIC) return try_read_plain(column, 0);
    if (bytes.empty()) return false;

    const TypePtr &member = single_byte_type(bytes[0]);
    if (!member || !(has_raw_value(*member) || member->kind == CHN_KIND_STRING)) return false;
    const uint32_t child = column.dynamic_child(member);
    if (!try_read_plain(column.children[child], 1)) return false;
    budget.charge(2 * sizeof(uint32_t));
    column.push_variant(child);
    return true;
}

bool ValueReader::try_read_plain(Column &column, size_t tag_size) {
    const Bytes bytes = in.bytes().subspan(tag_size);
    const Type &type = column.stored_type();
    if (has_raw_value(type) && column.width <= bytes.size()) {
        budget.charge(column.width);
        column.values.append(bytes.first(column.width));
        column.rows++;
        in.consume(tag_size + column.width);
        return true;
    }
    if (type.kind != CHN_KIND_STRING) return false;
    uint64_t size = 0;
    const size_t length_size = load_varuint(bytes, size);
    if (length_size == 0 || size > bytes.size() - length_size || size > limits.max_string_bytes) return false;
    budget.charge(size + sizeof(uint64_t));
    column.push_string(as_text(bytes.subspan(length_size, size)));
    in.consume(tag_size + length_size + size);
    return true;
}

Task<> ValueReader::read(Column &column, size_t depth) {
    check_depth(depth, limits);
    if (column.layout == CHN_LAYOUT_FIXED || column.layout == CHN_LAYOUT_STRING) {
        co_await read_leaf(column, depth);
    } else if (column.layout == CHN_LAYOUT_NULLABLE) {
        const uint8_t is_null = co_await in.fixed<uint8_t>();
        if (is_null != 0) {
            append_defaults(column, 1, budget);
            co_return;
        }
        if (!try_read(column.children[0])) co_await read(column.children[0], depth + 1);
        column.values.push<uint8_t>(0);
        column.rows++;
    } else if (column.layout == CHN_LAYOUT_ARRAY) {
        const uint64_t count = co_await in.varuint();
        for (uint64_t i = 0; i < count; i++) {
            if (!try_read(column.children[0])) co_await read(column.children[0], depth + 1);
        }
        budget.charge(sizeof(uint64_t));
        column.push_array();
    } else if (column.layout == CHN_LAYOUT_TUPLE) {
        if (column.children.empty()) budget.charge(empty_tuple_charge);
        for (Column &element : column.children) {
            if (!try_read(element)) co_await read(element, depth + 1);
        }
        column.rows++;
    } else if (column.layout == CHN_LAYOUT_DICTIONARY) {
        co_await read(column.children[0], depth + 1);
        budget.charge(sizeof(uint32_t));
        column.push_index(column.children[0].rows - 1);
    } else if (column.layout == CHN_LAYOUT_OBJECT) {
        co_await read_object(column, depth);
    } else if (column.stored_type().kind == CHN_KIND_DYNAMIC) {
        co_await read_dynamic(column, depth);
    } else {
        co_await read_variant(column, depth);
    }
}

Task<> ValueReader::read_leaf(Column &column, size_t depth) {
    const Type &type = column.stored_type();
    if (type.kind == CHN_KIND_NOTHING) fail(CHN_ERR_FORMAT, "there is a value of the type Nothing");
    if (type.kind == CHN_KIND_AGGREGATE_FUNCTION) {
        const StateLayout layout = state_layout(type);
        co_await read_state(*this, layout, column, depth + 1);
        co_return;
    }
    uint64_t size = column.width;
    if (type.kind == CHN_KIND_STRING) {
        size = co_await in.varuint();
        check_limit("a string's length", size, "max_string_bytes", limits.max_string_bytes);
    } else if (type.kind == CHN_KIND_QBIT) {
        const uint64_t count = co_await in.varuint();
        if (count != type.dimension)
            fail(CHN_ERR_FORMAT, "a ", type.name(), " value has ", count, " elements");
    }
    budget.charge(size);
    co_await in.append_to(column.values, size);
    if (column.layout == CHN_LAYOUT_STRING) column.offsets.push<uint64_t>(column.values.size());
    column.rows++;
}

Task<> ValueReader::read_variant(Column &column, size_t depth) {
    const uint8_t code = co_await in.fixed<uint8_t>();
    budget.charge(2 * sizeof(uint32_t));
    if (code == UINT8_MAX) {
        column.push_variant(null_discriminator);
        co_return;
    }
    if (code >= column.children.size()) {
        fail(CHN_ERR_FORMAT, "a discriminator is ", code, ", but there are ", column.children.size(),
             " types");
    }
    co_await read(column.children[code], depth + 1);
    column.push_variant(code);
}

Task<TypePtr> ValueReader::read_tagged_type() {
    constexpr size_t most_known_types = 16;
    for (const KnownType &known : known_types_) {
        // No encoding is a prefix of another.
        if (!as_text(in.bytes()).starts_with(known.encoding)) continue;
        in.consume(known.encoding.size());
        co_return known.type;
    }
    TypePtr type = co_await read_binary_type(in, limits);
    Buffer encoding;
    append_binary_type(encoding, *type);
    if (known_types_.size() == most_known_types) known_types_.clear();
    known_types_.push_back({std::string(as_text(encoding.bytes())), type});
    co_return type;
}

Task<> ValueReader::read_dynamic(Column &column, size_t depth) {
    const TypePtr type = co_await read_tagged_type();
    budget.charge(2 * sizeof(uint32_t));
    if (type->kind == CHN_KIND_NOTHING) {
        column.push_variant(null_discriminator);
        co_return;
    }
    check_dynamic_member(*type);
    const uint32_t child = column.dynamic_child(type);
    co_await read(column.children[child], depth + 1);
    column.push_variant(child);
}

// Every path that has no declared type goes to the shared paths, so that a rare one costs one entry.
Task<> ValueReader::read_object(Column &column, size_t depth) {
    Column &entries = column.shared_paths().children[0];
    const uint64_t count = co_await in.varuint();
    for (uint64_t i = 0; i < count; i++) {
        const std::string path =
            co_await in.string("a JSON path's length", "max_string_bytes", limits.max_string_bytes);
        const std::optional<size_t> typed = column.find_path(path);
        Column &holder = typed ? column.children[*typed] : entries.children[1];
        if (typed && holder.rows != column.rows) {
            fail(CHN_ERR_FORMAT, "a JSON value has the path ", in_quotes(path), " twice");
        }
        if (!try_read(holder)) co_await read(holder, depth + 1);
        if (typed) continue;
        budget.charge(path.size() + sizeof(uint64_t));
        entries.children[0].push_string(path);
        entries.rows++;
    }
    column.rows++;
    for (size_t path = 0; path < column.path_count(); path++) {
        append_defaults(column.children[path], column.rows - column.children[path].rows, budget);
    }
    budget.charge(sizeof(uint64_t));
    column.shared_paths().push_array();
}

void finish_values(Column &column, Budget &budget) {
    if (column.layout == CHN_LAYOUT_OBJECT) sort_shared_paths(column, budget);
    for (Column &child : column.children) finish_values(child, budget);
}

void unpack_values(const Column &packed, Column &dynamic, const Limits &limits, Budget &budget,
                   size_t depth) {
    Input in;
    ValueReader reader(in, limits, budget);
    for (size_t row = 0; row < packed.rows; row++) {
        in.view(as_bytes(packed.string_at(row)));
        if (!reader.try_read(dynamic)) {
            Task<> value = reader.read(dynamic, depth);
            if (!value.done()) fail(CHN_ERR_FORMAT, "a shared value is shorter than its type needs");
            value.take();
        }
        if (in.available() != 0) fail(CHN_ERR_FORMAT, "a shared value is longer than its type needs");
    }
    finish_values(dynamic, budget);
}

} // namespace chn
