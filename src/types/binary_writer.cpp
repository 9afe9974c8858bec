#include "types/binary.hpp"
#include "types/catalog.hpp"

namespace chn {
namespace {

void push_string(Buffer &out, std::string_view text) {
    out.push_varuint(text.size());
    out.append(as_bytes(text));
}

void push_byte(Buffer &out, uint64_t value) {
    out.push(static_cast<uint8_t>(value));
}

void push_strings(Buffer &out, const std::vector<std::string> &strings) {
    out.push_varuint(strings.size());
    for (const std::string &text : strings) push_string(out, text);
}

void push_children(Buffer &out, const Type &owner) {
    out.push_varuint(owner.children.size());
    for (size_t i = 0; i < owner.children.size(); i++) {
        if (!owner.child_names.empty()) push_string(out, owner.child_names[i]);
        append_binary_type(out, *owner.children[i]);
    }
}

void push_enum(Buffer &out, const Type &type) {
    out.push_varuint(type.enum_entries.size());
    for (const EnumEntry &entry : type.enum_entries) {
        push_string(out, entry.label);
        std::memcpy(out.extend(type.width), &entry.value, type.width);
    }
}

void push_function(Buffer &out, const Type &type) {
    if (type.kind == CHN_KIND_AGGREGATE_FUNCTION) out.push_varuint(type.state_version);
    push_string(out, type.function);
    out.push_varuint(type.parameters.size());
    for (const FunctionParameter &parameter : type.parameters) out.append(as_bytes(parameter.binary));
    push_children(out, type);
}

void push_json(Buffer &out, const Type &type) {
    if (!type.object_argument.empty()) fail(CHN_ERR_UNSUPPORTED, "the old Object type has no binary form");
    push_byte(out, 0); // the encoding's version
    out.push_varuint(type.max_dynamic_paths);
    push_byte(out, type.max_dynamic_types);
    push_children(out, type);
    push_strings(out, type.skipped_paths);
    push_strings(out, type.skipped_regexps);
}

TypeTag tag_of(const Type &type) {
    const uint8_t tag = kind_info(type.kind).tag;
    if (!type.time_zone.empty())
        return type.kind == CHN_KIND_DATETIME ? TypeTag::zoned_datetime : TypeTag::zoned_datetime64;
    if (type.kind == CHN_KIND_DECIMAL) return static_cast<TypeTag>(tag + std::countr_zero(type.width / 4));
    if (type.kind == CHN_KIND_TUPLE && !type.child_names.empty()) return TypeTag::named_tuple;
    return type.stride != type.dimension ? TypeTag::strided_qbit : static_cast<TypeTag>(tag);
}

} // namespace

void append_binary_type(Buffer &out, const Type &type) {
    out.push(tag_of(type));
    switch (type.kind) {
    case CHN_KIND_DECIMAL:
        push_byte(out, type.precision);
        push_byte(out, type.scale);
        break;
    case CHN_KIND_DATETIME64:
    case CHN_KIND_TIME64: push_byte(out, type.scale); break;
    case CHN_KIND_INTERVAL: push_byte(out, type.interval_unit); break;
    case CHN_KIND_DYNAMIC: push_byte(out, type.max_dynamic_types); break;
    case CHN_KIND_FIXED_STRING: out.push_varuint(type.width); break;
    case CHN_KIND_ENUM8:
    case CHN_KIND_ENUM16: push_enum(out, type); break;
    case CHN_KIND_NULLABLE:
    case CHN_KIND_ARRAY:
    case CHN_KIND_LOW_CARDINALITY: append_binary_type(out, *type.children[0]); break;
    case CHN_KIND_MAP:
        for (const TypePtr &part : type.children[0]->children) append_binary_type(out, *part);
        break;
    case CHN_KIND_TUPLE:
    case CHN_KIND_VARIANT: push_children(out, type); break;
    case CHN_KIND_NESTED: push_children(out, *type.children[0]); break;
    case CHN_KIND_JSON: push_json(out, type); break;
    case CHN_KIND_QBIT:
        append_binary_type(out, *type.children[0]);
        out.push_varuint(type.dimension);
        if (type.stride != type.dimension) out.push_varuint(type.stride);
        break;
    case CHN_KIND_AGGREGATE_FUNCTION:
    case CHN_KIND_SIMPLE_AGGREGATE_FUNCTION: push_function(out, type); break;
    default:
        if (is_geo(type.kind)) push_string(out, kind_info(type.kind).name);
    }
    if (!type.time_zone.empty()) push_string(out, type.time_zone);
}

} // namespace chn
