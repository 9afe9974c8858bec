/* The type tree. Types are borrowed from the column or builder that they describe. */
#ifndef CHNATIVE_TYPE_H
#define CHNATIVE_TYPE_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t chn_type_kind;
enum {
    CHN_TYPE_NOTHING = 1,
    CHN_TYPE_BOOL = 2,
    CHN_TYPE_UINT8 = 3,
    CHN_TYPE_UINT16 = 4,
    CHN_TYPE_UINT32 = 5,
    CHN_TYPE_UINT64 = 6,
    CHN_TYPE_UINT128 = 7,
    CHN_TYPE_UINT256 = 8,
    CHN_TYPE_INT8 = 9,
    CHN_TYPE_INT16 = 10,
    CHN_TYPE_INT32 = 11,
    CHN_TYPE_INT64 = 12,
    CHN_TYPE_INT128 = 13,
    CHN_TYPE_INT256 = 14,
    CHN_TYPE_BFLOAT16 = 15,
    CHN_TYPE_FLOAT32 = 16,
    CHN_TYPE_FLOAT64 = 17,
    CHN_TYPE_DECIMAL = 18,
    CHN_TYPE_DATE = 19,
    CHN_TYPE_DATE32 = 20,
    CHN_TYPE_DATETIME = 21,
    CHN_TYPE_DATETIME64 = 22,
    CHN_TYPE_TIME = 23,
    CHN_TYPE_TIME64 = 24,
    CHN_TYPE_INTERVAL = 25,
    CHN_TYPE_UUID = 26,
    CHN_TYPE_IPV4 = 27,
    CHN_TYPE_IPV6 = 28,
    CHN_TYPE_ENUM8 = 29,
    CHN_TYPE_ENUM16 = 30,
    CHN_TYPE_FIXED_STRING = 31,
    CHN_TYPE_STRING = 32,
    CHN_TYPE_NULLABLE = 33,
    CHN_TYPE_ARRAY = 34,
    CHN_TYPE_TUPLE = 35,
    CHN_TYPE_MAP = 36,    /* one child: Tuple(keys K, values V) */
    CHN_TYPE_NESTED = 37, /* one child: the named Tuple of its fields */
    CHN_TYPE_LOW_CARDINALITY = 38,
    CHN_TYPE_VARIANT = 39, /* children in discriminator order */
    CHN_TYPE_DYNAMIC = 40,
    CHN_TYPE_JSON = 41,                      /* children: the typed paths, sorted by path */
    CHN_TYPE_QBIT = 42,                      /* one child: the element type */
    CHN_TYPE_AGGREGATE_FUNCTION = 43,        /* children: the argument types */
    CHN_TYPE_SIMPLE_AGGREGATE_FUNCTION = 44, /* one child: the type that it is stored as */
    /* A geo type has the children of the Tuple, Array or Variant that it stands for. */
    CHN_TYPE_POINT = 45,
    CHN_TYPE_MULTI_POINT = 46,
    CHN_TYPE_RING = 47,
    CHN_TYPE_LINE_STRING = 48,
    CHN_TYPE_MULTI_LINE_STRING = 49,
    CHN_TYPE_POLYGON = 50,
    CHN_TYPE_MULTI_POLYGON = 51,
    CHN_TYPE_GEOMETRY = 52
};

chn_type_kind chn_type_get_kind(const chn_type *type);

size_t chn_type_child_count(const chn_type *type);
const chn_type *chn_type_child(const chn_type *type, size_t index);

/* A Tuple element's name or a JSON typed path; NULL for a child that has none. */
const char *chn_type_child_name(const chn_type *type, size_t index, size_t *size);

enum {
    CHN_TYPE_WIDTH = 1,     /* bytes per value of a fixed-width type */
    CHN_TYPE_PRECISION = 2, /* Decimal */
    CHN_TYPE_SCALE = 3,     /* Decimal, DateTime64, Time64 */
    CHN_TYPE_INTERVAL_UNIT =
        4,                   /* 0 to 10: ns, us, ms, second, minute, hour, day, week, month, quarter, year */
    CHN_TYPE_ENUM_COUNT = 5, /* Enum8, Enum16 */
    CHN_TYPE_DIMENSION = 6,  /* QBit */
    CHN_TYPE_STRIDE = 7,     /* QBit */
    CHN_TYPE_MAX_DYNAMIC_TYPES = 8, /* Dynamic, JSON */
    CHN_TYPE_MAX_DYNAMIC_PATHS = 9, /* JSON */
    CHN_TYPE_STATE_VERSION = 10     /* AggregateFunction */
};

/* One of the numbers above, or 0 if the type has no such thing. */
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

#ifdef __cplusplus
}
#endif
#endif
