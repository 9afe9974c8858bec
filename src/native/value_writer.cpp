#include "native/value_writer.hpp"

#include "base/error.hpp"
#include "types/binary.hpp"

namespace chn {
namespace {

void append_string_value(Buffer &out, std::string_view text) {
    out.push_varuint(text.size());
    out.append(as_bytes(text));
}

void append_variant_value(Buffer &out, const Column &column, size_t row) {
    const uint32_t child = column.discriminator_at(row);
    const bool is_null = child == null_discriminator;
    if (column.stored_type().kind == CHN_KIND_DYNAMIC) {
        append_binary_type(out, is_null ? *simple_type(CHN_KIND_NOTHING) : *column.children[child].type);
    } else {
        out.push(static_cast<uint8_t>(child));
    }
    if (!is_null) append_value(out, column.children[child], column.position_at(row));
}

void append_object_value(Buffer &out, const Column &column, size_t row) {
    const auto is_present = [&](size_t path) {
        return path < column.typed_path_count() ||
               column.children[path].discriminator_at(row) != null_discriminator;
    };
    const Column &shared = column.shared_paths();
    size_t count = shared.end(row) - shared.start(row);
    for (size_t path = 0; path < column.path_count(); path++) count += is_present(path) ? 1 : 0;
    out.push_varuint(count);

    for (size_t path = 0; path < column.path_count(); path++) {
        if (!is_present(path)) continue;
        append_string_value(out, column.path_name(path));
        append_value(out, column.children[path], row);
    }
    for (size_t entry = shared.start(row); entry < shared.end(row); entry++) {
        append_value(out, shared.children[0], entry);
    }
}

} // namespace

void append_value(Buffer &out, const Column &column, size_t row) {
    const Type &type = column.stored_type();
    switch (column.layout) {
    case CHN_LAYOUT_FIXED:
        if (type.kind == CHN_KIND_QBIT) out.push_varuint(type.dimension);
        return out.append(column.value_at(row));
    case CHN_LAYOUT_STRING:
        if (column.holds_json_text()) {
            fail(CHN_ERR_UNSUPPORTED, "JSON given as text cannot be a shared value, past max_types or "
                                      "max_dynamic_paths; give it by paths");
        }
        if (type.kind == CHN_KIND_AGGREGATE_FUNCTION) return out.append(as_bytes(column.string_at(row)));
        return append_string_value(out, column.string_at(row));
    case CHN_LAYOUT_NULLABLE:
        out.push<uint8_t>(column.null_at(row));
        if (!column.null_at(row)) append_value(out, column.children[0], row);
        return;
    case CHN_LAYOUT_ARRAY:
        out.push_varuint(column.end(row) - column.start(row));
        for (size_t i = column.start(row); i < column.end(row); i++) append_value(out, column.children[0], i);
        return;
    case CHN_LAYOUT_TUPLE:
        for (const Column &element : column.children) append_value(out, element, row);
        return;
    case CHN_LAYOUT_DICTIONARY: return append_value(out, column.children[0], column.index_at(row));
    case CHN_LAYOUT_VARIANT: return append_variant_value(out, column, row);
    default: return append_object_value(out, column, row);
    }
}

void pack_value(Column &packed, const Column &column, size_t row) {
    append_value(packed.values, column, row);
    packed.offsets.push<uint64_t>(packed.values.size());
    packed.rows++;
}

} // namespace chn
