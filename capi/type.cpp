#include "guard.hpp"
#include "handles.hpp"

using namespace chn;
using namespace chn::capi;

namespace {

uint64_t storage_of(const Type &type) {
    if (type.width == 0) return 0;
    switch (type.kind) {
    case CHN_KIND_BOOL:
    case CHN_KIND_BFLOAT16:
    case CHN_KIND_DATE:
    case CHN_KIND_DATETIME:
    case CHN_KIND_IPV4: return CHN_STORAGE_UNSIGNED;
    case CHN_KIND_FLOAT32:
    case CHN_KIND_FLOAT64: return CHN_STORAGE_FLOAT;
    case CHN_KIND_NOTHING:
    case CHN_KIND_UUID:
    case CHN_KIND_IPV6:
    case CHN_KIND_QBIT:
    case CHN_KIND_FIXED_STRING: return CHN_STORAGE_BYTES;
    default: return type.kind <= CHN_KIND_UINT256 ? CHN_STORAGE_UNSIGNED : CHN_STORAGE_SIGNED;
    }
}

} // namespace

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
    case CHN_TYPE_STORAGE: return storage_of(node);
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
