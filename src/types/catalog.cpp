#include "types/catalog.hpp"

#include <algorithm>

namespace chn {
namespace {

// A fixed-width type whose binary tag has no payload.
constexpr KindInfo fixed(chn_kind kind, std::string_view name, Family family, uint8_t storage, uint8_t width,
                         uint8_t tag) {
    return {kind, name, family, CHN_LAYOUT_FIXED, storage, width, tag, true};
}

// A fixed-width type with arguments. With a width of 0, those decide it.
constexpr KindInfo fixed(chn_kind kind, std::string_view name, Family family, uint8_t storage, uint8_t width,
                         TypeTag tag) {
    return {kind, name, family, CHN_LAYOUT_FIXED, storage, width, static_cast<uint8_t>(tag), false};
}

constexpr KindInfo composite(chn_kind kind, std::string_view name, Family family, chn_layout layout,
                             TypeTag tag) {
    return {kind, name, family, layout, 0, 0, static_cast<uint8_t>(tag), false};
}

// In the order of the kinds' values.
constexpr KindInfo kind_table[] = {
    fixed(CHN_KIND_NOTHING, "Nothing", Family::nothing, CHN_STORAGE_BYTES, 1, 0x00),
    fixed(CHN_KIND_BOOL, "Bool", Family::boolean, CHN_STORAGE_UNSIGNED, 1, 0x2D),
    fixed(CHN_KIND_UINT8, "UInt8", Family::integer, CHN_STORAGE_UNSIGNED, 1, 0x01),
    fixed(CHN_KIND_UINT16, "UInt16", Family::integer, CHN_STORAGE_UNSIGNED, 2, 0x02),
    fixed(CHN_KIND_UINT32, "UInt32", Family::integer, CHN_STORAGE_UNSIGNED, 4, 0x03),
    fixed(CHN_KIND_UINT64, "UInt64", Family::integer, CHN_STORAGE_UNSIGNED, 8, 0x04),
    fixed(CHN_KIND_UINT128, "UInt128", Family::integer, CHN_STORAGE_UNSIGNED, 16, 0x05),
    fixed(CHN_KIND_UINT256, "UInt256", Family::integer, CHN_STORAGE_UNSIGNED, 32, 0x06),
    fixed(CHN_KIND_INT8, "Int8", Family::integer, CHN_STORAGE_SIGNED, 1, 0x07),
    fixed(CHN_KIND_INT16, "Int16", Family::integer, CHN_STORAGE_SIGNED, 2, 0x08),
    fixed(CHN_KIND_INT32, "Int32", Family::integer, CHN_STORAGE_SIGNED, 4, 0x09),
    fixed(CHN_KIND_INT64, "Int64", Family::integer, CHN_STORAGE_SIGNED, 8, 0x0A),
    fixed(CHN_KIND_INT128, "Int128", Family::integer, CHN_STORAGE_SIGNED, 16, 0x0B),
    fixed(CHN_KIND_INT256, "Int256", Family::integer, CHN_STORAGE_SIGNED, 32, 0x0C),
    fixed(CHN_KIND_BFLOAT16, "BFloat16", Family::real, CHN_STORAGE_UNSIGNED, 2, 0x31),
    fixed(CHN_KIND_FLOAT32, "Float32", Family::real, CHN_STORAGE_FLOAT, 4, 0x0D),
    fixed(CHN_KIND_FLOAT64, "Float64", Family::real, CHN_STORAGE_FLOAT, 8, 0x0E),
    fixed(CHN_KIND_DECIMAL, "Decimal", Family::decimal, CHN_STORAGE_SIGNED, 0, TypeTag::decimal32),
    fixed(CHN_KIND_DATE, "Date", Family::date, CHN_STORAGE_UNSIGNED, 2, 0x0F),
    fixed(CHN_KIND_DATE32, "Date32", Family::date, CHN_STORAGE_SIGNED, 4, 0x10),
    fixed(CHN_KIND_DATETIME, "DateTime", Family::datetime, CHN_STORAGE_UNSIGNED, 4, 0x11),
    fixed(CHN_KIND_DATETIME64, "DateTime64", Family::datetime, CHN_STORAGE_SIGNED, 8, TypeTag::datetime64),
    fixed(CHN_KIND_TIME, "Time", Family::time, CHN_STORAGE_SIGNED, 4, 0x32),
    fixed(CHN_KIND_TIME64, "Time64", Family::time, CHN_STORAGE_SIGNED, 8, TypeTag::time64),
    fixed(CHN_KIND_INTERVAL, "Interval", Family::interval, CHN_STORAGE_SIGNED, 8, TypeTag::interval),
    fixed(CHN_KIND_UUID, "UUID", Family::uuid, CHN_STORAGE_BYTES, 16, 0x1D),
    fixed(CHN_KIND_IPV4, "IPv4", Family::address, CHN_STORAGE_UNSIGNED, 4, 0x28),
    fixed(CHN_KIND_IPV6, "IPv6", Family::address, CHN_STORAGE_BYTES, 16, 0x29),
    fixed(CHN_KIND_ENUM8, "Enum8", Family::enumeration, CHN_STORAGE_SIGNED, 1, TypeTag::enum8),
    fixed(CHN_KIND_ENUM16, "Enum16", Family::enumeration, CHN_STORAGE_SIGNED, 2, TypeTag::enum16),
    fixed(CHN_KIND_FIXED_STRING, "FixedString", Family::string, CHN_STORAGE_BYTES, 0, TypeTag::fixed_string),
    {CHN_KIND_STRING, "String", Family::string, CHN_LAYOUT_STRING, 0, 0, 0x15, true},
    composite(CHN_KIND_NULLABLE, "Nullable", Family::wrapper, CHN_LAYOUT_NULLABLE, TypeTag::nullable),
    composite(CHN_KIND_ARRAY, "Array", Family::list, CHN_LAYOUT_ARRAY, TypeTag::array),
    composite(CHN_KIND_TUPLE, "Tuple", Family::tuple, CHN_LAYOUT_TUPLE, TypeTag::tuple),
    composite(CHN_KIND_MAP, "Map", Family::map, CHN_LAYOUT_ARRAY, TypeTag::map),
    composite(CHN_KIND_NESTED, "Nested", Family::list, CHN_LAYOUT_ARRAY, TypeTag::nested),
    composite(CHN_KIND_LOW_CARDINALITY, "LowCardinality", Family::wrapper, CHN_LAYOUT_DICTIONARY,
              TypeTag::low_cardinality),
    composite(CHN_KIND_VARIANT, "Variant", Family::variant, CHN_LAYOUT_VARIANT, TypeTag::variant),
    composite(CHN_KIND_DYNAMIC, "Dynamic", Family::variant, CHN_LAYOUT_VARIANT, TypeTag::dynamic),
    composite(CHN_KIND_JSON, "JSON", Family::json, CHN_LAYOUT_OBJECT, TypeTag::json),
    fixed(CHN_KIND_QBIT, "QBit", Family::list, CHN_STORAGE_BYTES, 0, TypeTag::qbit),
    composite(CHN_KIND_AGGREGATE_FUNCTION, "AggregateFunction", Family::state, CHN_LAYOUT_STRING,
              TypeTag::aggregate_function),
    composite(CHN_KIND_SIMPLE_AGGREGATE_FUNCTION, "SimpleAggregateFunction", Family::wrapper,
              CHN_LAYOUT_FIXED, TypeTag::simple_aggregate_function),
    composite(CHN_KIND_POINT, "Point", Family::tuple, CHN_LAYOUT_TUPLE, TypeTag::by_name),
    composite(CHN_KIND_MULTI_POINT, "MultiPoint", Family::list, CHN_LAYOUT_ARRAY, TypeTag::by_name),
    composite(CHN_KIND_RING, "Ring", Family::list, CHN_LAYOUT_ARRAY, TypeTag::by_name),
    composite(CHN_KIND_LINE_STRING, "LineString", Family::list, CHN_LAYOUT_ARRAY, TypeTag::by_name),
    composite(CHN_KIND_MULTI_LINE_STRING, "MultiLineString", Family::list, CHN_LAYOUT_ARRAY,
              TypeTag::by_name),
    composite(CHN_KIND_POLYGON, "Polygon", Family::list, CHN_LAYOUT_ARRAY, TypeTag::by_name),
    composite(CHN_KIND_MULTI_POLYGON, "MultiPolygon", Family::list, CHN_LAYOUT_ARRAY, TypeTag::by_name),
    composite(CHN_KIND_GEOMETRY, "Geometry", Family::variant, CHN_LAYOUT_VARIANT, TypeTag::by_name),
};
static_assert(std::size(kind_table) == CHN_KIND_GEOMETRY);

} // namespace

std::span<const KindInfo> all_kinds() {
    return kind_table;
}

const KindInfo &kind_info(chn_kind kind) {
    return kind_table[kind - 1];
}

chn_kind integer_kind(size_t width, bool is_signed) {
    return std::ranges::find_if(kind_table,
                                [=](const KindInfo &info) {
                                    return info.family == Family::integer && info.width == width &&
                                           (info.storage == CHN_STORAGE_SIGNED) == is_signed;
                                })
        ->kind;
}

bool can_be_null(const Type &type) {
    const Type &stored = type.stored();
    if (stored.layout == CHN_LAYOUT_DICTIONARY) return can_be_null(*stored.children[0]);
    return stored.layout == CHN_LAYOUT_NULLABLE || stored.family == Family::variant ||
           stored.family == Family::nothing;
}

bool contains_family(const Type &type, Family family) {
    if (type.family == family) return true;
    // An AggregateFunction's children are only its arguments.
    return type.family != Family::state && std::ranges::any_of(type.children, [family](const TypePtr &child) {
               return contains_family(*child, family);
           });
}

const EnumEntry *find_enum_entry(const Type &type, int64_t value) {
    const auto found = std::partition_point(type.enum_entries.begin(), type.enum_entries.end(),
                                            [value](const EnumEntry &entry) { return entry.value < value; });
    return found != type.enum_entries.end() && found->value == value ? &*found : nullptr;
}

} // namespace chn
