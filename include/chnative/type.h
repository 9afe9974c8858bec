/* The type tree. Types are borrowed from the column or builder that they describe. */
#ifndef CHNATIVE_TYPE_H
#define CHNATIVE_TYPE_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t chn_kind;
enum {
    CHN_KIND_NOTHING = 1,
    CHN_KIND_BOOL = 2,
    CHN_KIND_UINT8 = 3,
    CHN_KIND_UINT16 = 4,
    CHN_KIND_UINT32 = 5,
    CHN_KIND_UINT64 = 6,
    CHN_KIND_UINT128 = 7,
    CHN_KIND_UINT256 = 8,
    CHN_KIND_INT8 = 9,
    CHN_KIND_INT16 = 10,
    CHN_KIND_INT32 = 11,
    CHN_KIND_INT64 = 12,
    CHN_KIND_INT128 = 13,
    CHN_KIND_INT256 = 14,
    CHN_KIND_BFLOAT16 = 15,
    CHN_KIND_FLOAT32 = 16,
    CHN_KIND_FLOAT64 = 17,
    CHN_KIND_DECIMAL = 18,
    CHN_KIND_DATE = 19,
    CHN_KIND_DATE32 = 20,
    CHN_KIND_DATETIME = 21,
    CHN_KIND_DATETIME64 = 22,
    CHN_KIND_TIME = 23,
    CHN_KIND_TIME64 = 24,
    CHN_KIND_INTERVAL = 25,
    CHN_KIND_UUID = 26,
    CHN_KIND_IPV4 = 27,
    CHN_KIND_IPV6 = 28,
    CHN_KIND_ENUM8 = 29,
    CHN_KIND_ENUM16 = 30,
    CHN_KIND_FIXED_STRING = 31,
    CHN_KIND_STRING = 32,
    CHN_KIND_NULLABLE = 33,
    CHN_KIND_ARRAY = 34,
    CHN_KIND_TUPLE = 35,
    CHN_KIND_MAP = 36,    /* one child: Tuple(keys K, values V) */
    CHN_KIND_NESTED = 37, /* one child: the named Tuple of its fields */
    CHN_KIND_LOW_CARDINALITY = 38,
    CHN_KIND_VARIANT = 39, /* children in discriminator order */
    CHN_KIND_DYNAMIC = 40,
    CHN_KIND_JSON = 41,                      /* children: the typed paths, sorted by path */
    CHN_KIND_QBIT = 42,                      /* one child: the element type */
    CHN_KIND_AGGREGATE_FUNCTION = 43,        /* children: the argument types */
    CHN_KIND_SIMPLE_AGGREGATE_FUNCTION = 44, /* one child: the type that it is stored as */
    /* A geo type has the children of the Tuple, Array or Variant that it stands for. */
    CHN_KIND_POINT = 45,
    CHN_KIND_MULTI_POINT = 46,
    CHN_KIND_RING = 47,
    CHN_KIND_LINE_STRING = 48,
    CHN_KIND_MULTI_LINE_STRING = 49,
    CHN_KIND_POLYGON = 50,
    CHN_KIND_MULTI_POLYGON = 51,
    CHN_KIND_GEOMETRY = 52
};

/* A later release may add kinds. Read a column of an unknown kind by its layout, or as text. */
chn_kind chn_type_kind(const chn_type *type);

/* The types that this one is made of, such as an Array's element type. */
size_t chn_type_child_count(const chn_type *type);
const chn_type *chn_type_child(const chn_type *type, size_t index);

/* A Tuple element's name or a JSON typed path; NULL for a child that has none. */
const char *chn_type_child_name(const chn_type *type, size_t index, size_t *size);

/* What the bytes of a fixed-width value are, so that a binding can tell which of its own types suit them. */
enum {
    CHN_STORAGE_UNSIGNED = 1, /* also Bool, Date, DateTime, IPv4 and the bits of a BFloat16 */
    CHN_STORAGE_SIGNED = 2,   /* also Decimal, Date32, DateTime64, Time, Time64, Interval and Enum */
    CHN_STORAGE_FLOAT = 3,    /* Float32 and Float64 */
    CHN_STORAGE_BYTES = 4     /* FixedString, UUID, IPv6, QBit and Nothing */
};

enum {
    CHN_TYPE_WIDTH = 1,             /* bytes per value of a fixed-width type */
    CHN_TYPE_PRECISION = 2,         /* Decimal */
    CHN_TYPE_SCALE = 3,             /* Decimal, DateTime64, Time64 */
    CHN_TYPE_INTERVAL_UNIT = 4,     /* Interval: a chn_unit */
    CHN_TYPE_ENUM_COUNT = 5,        /* Enum8, Enum16 */
    CHN_TYPE_DIMENSION = 6,         /* QBit */
    CHN_TYPE_STRIDE = 7,            /* QBit */
    CHN_TYPE_MAX_DYNAMIC_TYPES = 8, /* Dynamic, JSON */
    CHN_TYPE_MAX_DYNAMIC_PATHS = 9, /* JSON */
    CHN_TYPE_STATE_VERSION = 10,    /* AggregateFunction */
    CHN_TYPE_STORAGE = 11           /* a fixed-width type's CHN_STORAGE_ constant */
};

/* One of the numbers above, or 0 if the type has no such thing. A SimpleAggregateFunction answers for the
 * type that it is stored as. */
uint64_t chn_type_number(const chn_type *type, int32_t which);

enum {
    CHN_TYPE_NAME = 101,      /* the whole type, as the server spells it */
    CHN_TYPE_TIME_ZONE = 102, /* DateTime, DateTime64; empty if the type names none */
    CHN_TYPE_FUNCTION = 103   /* AggregateFunction, SimpleAggregateFunction */
};

/* One of the texts above; empty if the type has no such thing. */
const char *chn_type_text(const chn_type *type, int32_t which, size_t *size);

/* An Enum's label and value. Entries are in ascending order of value. */
const char *chn_type_enum_entry(const chn_type *type, size_t index, int32_t *value, size_t *size);

/* The label of an Enum's value; NULL if it has none. */
const char *chn_type_enum_label(const chn_type *type, int32_t value, size_t *size);

#ifdef __cplusplus
}
#endif
#endif
