#pragma once

// What each kind of type is called and how it lies in memory.

#include "types/type.hpp"

#include <array>
#include <span>
#include <string_view>

namespace chn {

// The first byte of a type in the binary encoding, where one kind has several or a payload follows.
enum class TypeTag : uint8_t {
    zoned_datetime = 0x12,
    datetime64 = 0x13,
    zoned_datetime64 = 0x14,
    fixed_string = 0x16,
    enum8 = 0x17,
    enum16 = 0x18,
    decimal32 = 0x19,
    decimal64 = 0x1A,
    decimal128 = 0x1B,
    decimal256 = 0x1C,
    array = 0x1E,
    tuple = 0x1F,
    named_tuple = 0x20,
    interval = 0x22,
    nullable = 0x23,
    aggregate_function = 0x25,
    low_cardinality = 0x26,
    map = 0x27,
    variant = 0x2A,
    dynamic = 0x2B,
    by_name = 0x2C,
    simple_aggregate_function = 0x2E,
    nested = 0x2F,
    json = 0x30,
    time64 = 0x34,
    qbit = 0x36,
    strided_qbit = 0x37,
};

struct KindInfo {
    chn_kind kind;
    std::string_view name;
    chn_layout layout;
    uint8_t width;
    uint8_t tag;
    bool tag_alone; // the tag has no payload
};

std::span<const KindInfo> all_kinds();
const KindInfo &kind_info(chn_kind kind);

inline bool is_geo(chn_kind kind) {
    return kind >= CHN_KIND_POINT && kind <= CHN_KIND_GEOMETRY;
}

// Whether the name alone is the whole type.
inline bool is_plain(chn_kind kind) {
    return kind_info(kind).tag_alone || is_geo(kind);
}

inline constexpr std::array<std::string_view, 11> interval_units = {
    "Nanosecond", "Microsecond", "Millisecond", "Second",  "Minute", "Hour",
    "Day",        "Week",        "Month",       "Quarter", "Year"};

inline constexpr size_t default_max_dynamic_types = 32;
inline constexpr size_t default_max_dynamic_paths = 1024;

} // namespace chn
