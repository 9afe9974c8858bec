#pragma once

// One row for each kind of type: what it is called, what its values are, and how it lies in memory.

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
    Family family;
    chn_layout layout;
    uint8_t storage; // a CHN_STORAGE_ constant, or 0 unless the width is fixed
    uint8_t width;
    uint8_t tag;
    bool tag_alone; // the tag has no payload
};

std::span<const KindInfo> all_kinds();
const KindInfo &kind_info(chn_kind kind);

inline bool is_geo(chn_kind kind) {
    return kind_info(kind).tag == static_cast<uint8_t>(TypeTag::by_name);
}

inline bool stores_signed(const Type &type) {
    return kind_info(type.kind).storage == CHN_STORAGE_SIGNED;
}

// The integer type of 1, 2, 4, 8, 16 or 32 bytes.
chn_kind integer_kind(size_t width, bool is_signed);

// Whether NULL is one of the type's values.
bool can_be_null(const Type &type);

// Whether the type, or one that it is made of, is of this family.
bool contains_family(const Type &type, Family family);

// The entry of an Enum that has this value, or null.
const EnumEntry *find_enum_entry(const Type &type, int64_t value);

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
