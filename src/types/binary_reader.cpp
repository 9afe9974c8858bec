#include "base/error.hpp"
#include "types/binary.hpp"
#include "types/catalog.hpp"
#include "types/make.hpp"
#include "types/parameter.hpp"

namespace chn {
namespace {

Task<TypePtr> read_type(BinarySource &source, size_t depth);

// Adds a list of types, each perhaps after its name, to `owner`.
Task<> read_children(BinarySource &source, size_t depth, bool named, Type &owner) {
    const uint64_t count = co_await source.in.varuint();
    for (uint64_t i = 0; i < count; i++) {
        if (named) {
            std::string name = co_await source.string();
            owner.child_names.push_back(std::move(name));
        }
        TypePtr child = co_await read_type(source, depth + 1);
        owner.children.push_back(std::move(child));
    }
}

Task<> read_string_list(BinarySource &source, size_t depth, std::vector<std::string> &strings) {
    const uint64_t count = co_await source.in.varuint();
    for (uint64_t i = 0; i < count; i++) {
        source.enter(depth);
        std::string text = co_await source.string();
        strings.push_back(std::move(text));
    }
}

Task<TypePtr> read_time_type(BinarySource &source, TypeTag tag) {
    chn_kind kind = CHN_KIND_DATETIME;
    uint8_t scale = 0;
    if (tag != TypeTag::zoned_datetime) {
        const uint8_t stated_scale = co_await source.in.fixed<uint8_t>();
        scale = stated_scale;
        kind = tag == TypeTag::time64 ? CHN_KIND_TIME64 : CHN_KIND_DATETIME64;
    }
    if (tag == TypeTag::datetime64 || tag == TypeTag::time64) co_return make_time(kind, scale, "");
    std::string zone = co_await source.string();
    co_return make_time(kind, scale, std::move(zone));
}

template <class Value>
Task<TypePtr> read_enum_type(BinarySource &source, chn_kind kind) {
    const uint64_t count = co_await source.in.varuint();
    if (count > uint64_t{1} << (8 * sizeof(Value)))
        fail(CHN_ERR_TYPE, "an Enum cannot have ", count, " labels");
    std::vector<EnumEntry> entries;
    for (uint64_t i = 0; i < count; i++) {
        std::string label = co_await source.string();
        const Value value = co_await source.in.fixed<Value>();
        entries.push_back({std::move(label), value});
    }
    co_return make_enum(kind, std::move(entries));
}

Task<TypePtr> read_decimal_type(BinarySource &source, TypeTag tag) {
    const uint8_t precision = co_await source.in.fixed<uint8_t>();
    const uint8_t scale = co_await source.in.fixed<uint8_t>();
    TypePtr type = make_decimal(precision, scale);
    const size_t width = size_t{4} << (static_cast<int>(tag) - static_cast<int>(TypeTag::decimal32));
    if (type->width != width) fail(CHN_ERR_TYPE, type->name(), " is not ", width, " bytes wide");
    co_return type;
}

// The types whose payload is one number.
Task<TypePtr> read_sized_type(BinarySource &source, TypeTag tag) {
    if (tag == TypeTag::fixed_string) {
        const uint64_t size = co_await source.in.varuint();
        co_return make_fixed_string(size);
    }
    const uint8_t number = co_await source.in.fixed<uint8_t>();
    if (tag == TypeTag::dynamic) co_return dynamic_type(number);
    co_return make_interval(number);
}

Task<TypePtr> read_geo_type(BinarySource &source) {
    const std::string name = co_await source.string();
    for (const KindInfo &info : all_kinds()) {
        if (is_geo(info.kind) && info.name == name) co_return simple_type(info.kind);
    }
    fail(CHN_ERR_UNSUPPORTED, "no type is known by the name ", in_quotes(name));
}

// The types whose payload starts with one type.
Task<TypePtr> read_wrapper_type(BinarySource &source, size_t depth, TypeTag tag) {
    TypePtr first = co_await read_type(source, depth + 1);
    if (tag == TypeTag::array) co_return make_wrapper(CHN_KIND_ARRAY, std::move(first));
    if (tag == TypeTag::nullable) co_return make_wrapper(CHN_KIND_NULLABLE, std::move(first));
    if (tag == TypeTag::low_cardinality) co_return make_wrapper(CHN_KIND_LOW_CARDINALITY, std::move(first));
    if (tag == TypeTag::map) {
        TypePtr second = co_await read_type(source, depth + 1);
        co_return make_map(std::move(first), std::move(second));
    }
    const uint64_t dimension = co_await source.in.varuint();
    if (tag == TypeTag::qbit) co_return make_qbit(std::move(first), dimension, dimension);
    const uint64_t stride = co_await source.in.varuint();
    co_return make_qbit(std::move(first), dimension, stride);
}

Task<TypePtr> read_list_type(BinarySource &source, size_t depth, TypeTag tag) {
    const bool named = tag == TypeTag::named_tuple || tag == TypeTag::nested;
    Type list;
    co_await read_children(source, depth, named, list);
    // The list is in the sender's order of discriminators.
    if (tag == TypeTag::variant) co_return make_variant(std::move(list.children));
    TypePtr tuple = make_tuple(std::move(list.children), std::move(list.child_names));
    if (tag == TypeTag::nested) co_return make_nested(std::move(tuple));
    co_return tuple;
}

Task<TypePtr> read_function_type(BinarySource &source, size_t depth, chn_kind kind) {
    const NewType type = make_node(kind);
    if (kind == CHN_KIND_AGGREGATE_FUNCTION) {
        const uint64_t version = co_await source.in.varuint();
        type->state_version = version;
    }
    std::string function = co_await source.string();
    type->function = std::move(function);
    const uint64_t count = co_await source.in.varuint();
    for (uint64_t i = 0; i < count; i++) {
        FunctionParameter &parameter = type->parameters.emplace_back();
        co_await read_parameter(source, depth + 1, parameter);
    }
    Type &owner = *type;
    co_await read_children(source, depth, false, owner);
    finish_function(owner);
    co_return type;
}

Task<TypePtr> read_json_type(BinarySource &source, size_t depth) {
    const uint8_t version = co_await source.in.fixed<uint8_t>();
    if (version != 0)
        fail(CHN_ERR_UNSUPPORTED, "a binary JSON type has version ", version, ", which is not known");
    const uint64_t max_paths = co_await source.in.varuint();
    const uint8_t max_types = co_await source.in.fixed<uint8_t>();
    const NewType type = make_node(CHN_KIND_JSON);
    Type &json = *type;
    json.max_dynamic_paths = max_paths;
    json.max_dynamic_types = max_types;
    co_await read_children(source, depth, true, json);
    co_await read_string_list(source, depth, json.skipped_paths);
    co_await read_string_list(source, depth, json.skipped_regexps);
    finish_json(json);
    co_return type;
}

Task<TypePtr> read_payload(BinarySource &source, size_t depth, TypeTag tag) {
    switch (tag) {
    case TypeTag::zoned_datetime:
    case TypeTag::datetime64:
    case TypeTag::zoned_datetime64:
    case TypeTag::time64: return read_time_type(source, tag);
    case TypeTag::enum8: return read_enum_type<int8_t>(source, CHN_KIND_ENUM8);
    case TypeTag::enum16: return read_enum_type<int16_t>(source, CHN_KIND_ENUM16);
    case TypeTag::decimal32:
    case TypeTag::decimal64:
    case TypeTag::decimal128:
    case TypeTag::decimal256: return read_decimal_type(source, tag);
    case TypeTag::fixed_string:
    case TypeTag::interval:
    case TypeTag::dynamic: return read_sized_type(source, tag);
    case TypeTag::by_name: return read_geo_type(source);
    case TypeTag::array:
    case TypeTag::nullable:
    case TypeTag::low_cardinality:
    case TypeTag::map:
    case TypeTag::qbit:
    case TypeTag::strided_qbit: return read_wrapper_type(source, depth, tag);
    case TypeTag::tuple:
    case TypeTag::named_tuple:
    case TypeTag::nested:
    case TypeTag::variant: return read_list_type(source, depth, tag);
    case TypeTag::aggregate_function: return read_function_type(source, depth, CHN_KIND_AGGREGATE_FUNCTION);
    case TypeTag::simple_aggregate_function:
        return read_function_type(source, depth, CHN_KIND_SIMPLE_AGGREGATE_FUNCTION);
    case TypeTag::json: return read_json_type(source, depth);
    }
    fail(CHN_ERR_UNSUPPORTED, "no type is known by the binary tag ", hex_byte(static_cast<uint8_t>(tag)));
}

Task<TypePtr> read_type(BinarySource &source, size_t depth) {
    source.enter(depth);
    const uint8_t tag = co_await source.in.fixed<uint8_t>();
    if (single_byte_type(tag)) co_return single_byte_type(tag);
    TypePtr type = co_await read_payload(source, depth, static_cast<TypeTag>(tag));
    co_return type;
}

} // namespace

const TypePtr &single_byte_type(uint8_t tag) {
    // Never destroyed, like the types in it.
    static const auto &types = *[] {
        auto *made = new std::array<TypePtr, 256>;
        for (const KindInfo &info : all_kinds()) {
            if (info.tag_alone) made->at(info.tag) = simple_type(info.kind);
        }
        return made;
    }();
    return types[tag];
}

Task<TypePtr> read_binary_type(Input &in, const Limits &limits) {
    BinarySource source(in, limits);
    TypePtr type = co_await read_type(source, 1);
    co_return type;
}

} // namespace chn
