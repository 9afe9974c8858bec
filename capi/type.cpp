#include "guard.hpp"
#include "handles.hpp"
#include "types/catalog.hpp"

using namespace chn;
using namespace chn::capi;

chn_kind chn_type_kind(const chn_type *type) {
    return type == nullptr ? 0 : from_handle(type)->kind;
}

size_t chn_type_child_count(const chn_type *type) {
    return type == nullptr ? 0 : from_handle(type)->children.size();
}

const chn_type *chn_type_child(const chn_type *type, size_t index) {
    return index < chn_type_child_count(type) ? to_handle(from_handle(type)->children[index].get()) : nullptr;
}

const char *chn_type_child_name(const chn_type *type, size_t index, size_t *size) {
    const bool named = type != nullptr && index < from_handle(type)->child_names.size();
    return text_result(named ? &from_handle(type)->child_names[index] : nullptr, size);
}

uint64_t chn_type_number(const chn_type *type, int32_t which) {
    if (type == nullptr) return 0;
    const Type &node = from_handle(type)->stored();
    switch (which) {
    case CHN_TYPE_WIDTH: return node.width;
    case CHN_TYPE_PRECISION: return node.precision;
    case CHN_TYPE_SCALE: return node.scale;
    case CHN_TYPE_INTERVAL_UNIT: return node.interval_unit;
    case CHN_TYPE_ENUM_COUNT: return node.enum_entries.size();
    case CHN_TYPE_DIMENSION: return node.dimension;
    case CHN_TYPE_STRIDE: return node.stride;
    case CHN_TYPE_MAX_DYNAMIC_TYPES: return node.max_dynamic_types;
    case CHN_TYPE_MAX_DYNAMIC_PATHS: return node.max_dynamic_paths;
    case CHN_TYPE_STATE_VERSION: return node.state_version;
    case CHN_TYPE_STORAGE: return kind_info(node.kind).storage;
    default: return 0;
    }
}

const char *chn_type_text(const chn_type *type, int32_t which, size_t *size) {
    const std::string *text = guard_value([&]() -> const std::string * {
        const Type &node = required(from_handle(type), "type");
        switch (which) {
        case CHN_TYPE_NAME: return &node.name();
        case CHN_TYPE_TIME_ZONE: return &node.stored().time_zone;
        case CHN_TYPE_FUNCTION: return &node.function;
        default: return nullptr;
        }
    });
    return text_result(text, size);
}

const char *chn_type_enum_entry(const chn_type *type, size_t index, int32_t *value, size_t *size) {
    const bool found = index < chn_type_number(type, CHN_TYPE_ENUM_COUNT);
    const EnumEntry *entry = found ? &from_handle(type)->stored().enum_entries[index] : nullptr;
    if (value != nullptr) *value = found ? entry->value : 0;
    return text_result(found ? &entry->label : nullptr, size);
}

const char *chn_type_enum_label(const chn_type *type, int32_t value, size_t *size) {
    const EnumEntry *entry =
        type != nullptr ? find_enum_entry(from_handle(type)->unwrapped(), value) : nullptr;
    return text_result(entry != nullptr ? &entry->label : nullptr, size);
}
