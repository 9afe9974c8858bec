#include "types/catalog.hpp"

namespace chn {
namespace {

constexpr KindInfo bare(chn_kind kind, std::string_view name, uint8_t width, uint8_t tag) {
    return {kind, name, width == 0 ? CHN_LAYOUT_STRING : CHN_LAYOUT_FIXED, width, tag, true};
}

constexpr KindInfo tagged(chn_kind kind, std::string_view name, chn_layout layout, TypeTag tag,
                          uint8_t width = 0) {
    return {kind, name, layout, width, static_cast<uint8_t>(tag), false};
}

// In the order of the kinds' values.
constexpr KindInfo kind_table[] = {
    bare(CHN_KIND_NOTHING, "Nothing", 1, 0x00),
    bare(CHN_KIND_BOOL, "Bool", 1, 0x2D),
    bare(CHN_KIND_UINT8, "UInt8", 1, 0x01),
    bare(CHN_KIND_UINT16, "UInt16", 2, 0x02),
    bare(CHN_KIND_UINT32, "UInt32", 4, 0x03),
    bare(CHN_KIND_UINT64, "UInt64", 8, 0x04),
    bare(CHN_KIND_UINT128, "UInt128", 16, 0x05),
    bare(CHN_KIND_UINT256, "UInt256", 32, 0x06),
    bare(CHN_KIND_INT8, "Int8", 1, 0x07),
    bare(CHN_KIND_INT16, "Int16", 2, 0x08),
    bare(CHN_KIND_INT32, "Int32", 4, 0x09),
    bare(CHN_KIND_INT64, "Int64", 8, 0x0A),
    bare(CHN_KIND_INT128, "Int128", 16, 0x0B),
    bare(CHN_KIND_INT256, "Int256", 32, 0x0C),
    bare(CHN_KIND_BFLOAT16, "BFloat16", 2, 0x31),
    bare(CHN_KIND_FLOAT32, "Float32", 4, 0x0D),
    bare(CHN_KIND_FLOAT64, "Float64", 8, 0x0E),
    tagged(CHN_KIND_DECIMAL, "Decimal", CHN_LAYOUT_FIXED, TypeTag::decimal32),
    bare(CHN_KIND_DATE, "Date", 2, 0x0F),
    bare(CHN_KIND_DATE32, "Date32", 4, 0x10),
    bare(CHN_KIND_DATETIME, "DateTime", 4, 0x11),
    tagged(CHN_KIND_DATETIME64, "DateTime64", CHN_LAYOUT_FIXED, TypeTag::datetime64, 8),
    bare(CHN_KIND_TIME, "Time", 4, 0x32),
    tagged(CHN_KIND_TIME64, "Time64", CHN_LAYOUT_FIXED, TypeTag::time64, 8),
    tagged(CHN_KIND_INTERVAL, "Interval", CHN_LAYOUT_FIXED, TypeTag::interval, 8),
    bare(CHN_KIND_UUID, "UUID", 16, 0x1D),
    bare(CHN_KIND_IPV4, "IPv4", 4, 0x28),
    bare(CHN_KIND_IPV6, "IPv6", 16, 0x29),
    tagged(CHN_KIND_ENUM8, "Enum8", CHN_LAYOUT_FIXED, TypeTag::enum8, 1),
    tagged(CHN_KIND_ENUM16, "Enum16", CHN_LAYOUT_FIXED, TypeTag::enum16, 2),
    tagged(CHN_KIND_FIXED_STRING, "FixedString", CHN_LAYOUT_FIXED, TypeTag::fixed_string),
    bare(CHN_KIND_STRING, "String", 0, 0x15),
    tagged(CHN_KIND_NULLABLE, "Nullable", CHN_LAYOUT_NULLABLE, TypeTag::nullable),
    tagged(CHN_KIND_ARRAY, "Array", CHN_LAYOUT_ARRAY, TypeTag::array),
    tagged(CHN_KIND_TUPLE, "Tuple", CHN_LAYOUT_TUPLE, TypeTag::tuple),
    tagged(CHN_KIND_MAP, "Map", CHN_LAYOUT_ARRAY, TypeTag::map),
    tagged(CHN_KIND_NESTED, "Nested", CHN_LAYOUT_ARRAY, TypeTag::nested),
    tagged(CHN_KIND_LOW_CARDINALITY, "LowCardinality", CHN_LAYOUT_DICTIONARY, TypeTag::low_cardinality),
    tagged(CHN_KIND_VARIANT, "Variant", CHN_LAYOUT_VARIANT, TypeTag::variant),
    tagged(CHN_KIND_DYNAMIC, "Dynamic", CHN_LAYOUT_VARIANT, TypeTag::dynamic),
    tagged(CHN_KIND_JSON, "JSON", CHN_LAYOUT_OBJECT, TypeTag::json),
    tagged(CHN_KIND_QBIT, "QBit", CHN_LAYOUT_FIXED, TypeTag::qbit),
    tagged(CHN_KIND_AGGREGATE_FUNCTION, "AggregateFunction", CHN_LAYOUT_STRING, TypeTag::aggregate_function),
    tagged(CHN_KIND_SIMPLE_AGGREGATE_FUNCTION, "SimpleAggregateFunction", CHN_LAYOUT_FIXED,
           TypeTag::simple_aggregate_function),
    tagged(CHN_KIND_POINT, "Point", CHN_LAYOUT_TUPLE, TypeTag::by_name),
    tagged(CHN_KIND_MULTI_POINT, "MultiPoint", CHN_LAYOUT_ARRAY, TypeTag::by_name),
    tagged(CHN_KIND_RING, "Ring", CHN_LAYOUT_ARRAY, TypeTag::by_name),
    tagged(CHN_KIND_LINE_STRING, "LineString", CHN_LAYOUT_ARRAY, TypeTag::by_name),
    tagged(CHN_KIND_MULTI_LINE_STRING, "MultiLineString", CHN_LAYOUT_ARRAY, TypeTag::by_name),
    tagged(CHN_KIND_POLYGON, "Polygon", CHN_LAYOUT_ARRAY, TypeTag::by_name),
    tagged(CHN_KIND_MULTI_POLYGON, "MultiPolygon", CHN_LAYOUT_ARRAY, TypeTag::by_name),
    tagged(CHN_KIND_GEOMETRY, "Geometry", CHN_LAYOUT_VARIANT, TypeTag::by_name),
};
static_assert(std::size(kind_table) == CHN_KIND_GEOMETRY);

} // namespace

std::span<const KindInfo> all_kinds() {
    return kind_table;
}

const KindInfo &kind_info(chn_kind kind) {
    return kind_table[kind - 1];
}

} // namespace chn
