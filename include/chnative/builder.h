/* Building blocks to insert or write, with no connection: row by row, or from whole buffers. */
#ifndef CHNATIVE_BUILDER_H
#define CHNATIVE_BUILDER_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* With a `header`, such as an insert's schema, the builder starts with its columns and knows its session's
 * time zone. With NULL, it starts with no columns. */
chn_status chn_builder_new(const chn_block *header, chn_builder **builder, chn_error **error);

/* Appends a column, with a type as it is written in SQL. The builder must hold no rows. */
chn_status chn_builder_add_column(chn_builder *builder, const char *name, size_t name_size, const char *type,
                                  size_t type_size, chn_error **error);

/* From now on, errors count a block's rows from `first`, for callers that split their rows into blocks. */
void chn_builder_set_first_row(chn_builder *builder, uint64_t first);

/* The finished rows, and the bytes that they take: for deciding when to send a block. */
size_t chn_builder_rows(const chn_builder *builder);
size_t chn_builder_bytes(const chn_builder *builder);

/* For a stream of rows: 1 if they should be sent now. That is at 1,048,576 rows, at 16 MiB, or a second after
 * the last block. */
int32_t chn_builder_due(const chn_builder *builder);

/* Validates what was given and hands it over as a block. The builder is then empty, with the same columns.
 * Buffers that fail are dropped. An unfinished row fails too, but the rows before it stay. */
chn_status chn_builder_finish(chn_builder *builder, chn_block **block, chn_error **error);

/* Drops all rows and buffers, and keeps the columns. */
void chn_builder_reset(chn_builder *builder);
void chn_builder_free(chn_builder *builder);

/* Rows. Put one value for each column, in order, then end the row. Every conversion is checked: nothing is
 * wrapped, clamped or cut. A failure names the row (from 0) and the column and takes back the whole
 * unfinished row; the builder stays usable. */

/* For a Nullable, a Variant or a Dynamic. */
chn_status chn_builder_put_null(chn_builder *builder, chn_error **error);

/* For a whole column's value: the server computes the column's DEFAULT, or takes its type's. */
chn_status chn_builder_put_default(chn_builder *builder, chn_error **error);

/* Integers, Bool, Enum values, floats and Decimals; for dates, times and intervals, their days or ticks. Nine
 * or ten digits for a DateTime64 with a fraction are refused, since they may well be seconds. */
chn_status chn_builder_put_int(chn_builder *builder, int64_t value, chn_error **error);
chn_status chn_builder_put_uint(chn_builder *builder, uint64_t value, chn_error **error);
chn_status chn_builder_put_bool(chn_builder *builder, int32_t value, chn_error **error);

/* Rounded to the nearest for a narrower float or a Decimal. For a DateTime, DateTime64 or Time, it is
 * seconds. */
chn_status chn_builder_put_double(chn_builder *builder, double value, chn_error **error);

/* An exact number of any size, by its digits: a decimal if it has a point or an exponent, and else an
 * integer. */
chn_status chn_builder_put_number(chn_builder *builder, const char *digits, size_t size, chn_error **error);

/* A string, an Enum's label, a JSON document, or a value of any other type as the server would write it. */
chn_status chn_builder_put_text(chn_builder *builder, const char *text, size_t size, chn_error **error);

/* Binary data: a string or an aggregate function's state; a UUID or an address in network order; a number of
 * 16 or 32 bytes in little-endian order; the elements of an Array of integers. For other types and sizes it
 * is text. */
chn_status chn_builder_put_bytes(chn_builder *builder, const void *bytes, size_t size, chn_error **error);

/* The 16 bytes of a UUID in the order of its text (RFC 9562). */
chn_status chn_builder_put_uuid(chn_builder *builder, const void *bytes, chn_error **error);

/* The time `count` units and `nanoseconds` after 1970 began in UTC, on a clock that is `utc_offset` seconds
 * ahead of UTC: that clock's date is what a Date takes. With CHN_NO_ZONE it is read in the column's zone, and
 * a unit of a day or more makes it a date. What is finer than the column is floored. */
chn_status chn_builder_put_time(chn_builder *builder, int64_t count, chn_unit unit, int32_t nanoseconds,
                                int32_t utc_offset, chn_error **error);

/* A length of time, for a Time, a Time64 or an Interval. */
chn_status chn_builder_put_duration(chn_builder *builder, int64_t count, chn_unit unit, int32_t nanoseconds,
                                    chn_error **error);

/* A value as it lies in a FIXED or STRING column, such as an Int256 or an aggregate function's state. */
chn_status chn_builder_put_raw(chn_builder *builder, const void *bytes, size_t size, chn_error **error);

/* A cell of any block, with its own type, which a Variant or a Dynamic keeps and other columns convert from.
 */
chn_status chn_builder_put_cell(chn_builder *builder, const chn_column *column, size_t row,
                                chn_error **error);

/* Opens an Array, Tuple, Map (key, value, key, value), QBit or JSON object; chn_builder_close ends it. */
chn_status chn_builder_open(chn_builder *builder, chn_error **error);
chn_status chn_builder_close(chn_builder *builder, chn_error **error);

typedef int32_t chn_shape;
enum {
    CHN_SHAPE_LIST = 1,   /* elements; for a Map, pairs */
    CHN_SHAPE_TUPLE = 2,  /* elements of any types */
    CHN_SHAPE_RECORD = 3, /* name, value, name, value: a Tuple takes them by name if it has names */
    CHN_SHAPE_MAP = 4     /* key, value, key, value: for a Map, a JSON or a Tuple with names */
};

/* Opens a value by what it is to the caller, who need not know the column's type. It may be converted, and
 * fail, as late as its chn_builder_close. */
chn_status chn_builder_open_shape(chn_builder *builder, chn_shape shape, chn_error **error);

/* Inside a JSON object that chn_builder_open began: the dotted path of the next value. */
chn_status chn_builder_path(chn_builder *builder, const char *path, size_t size, chn_error **error);

/* The type of the next value, which must fit it. A Dynamic keeps that type, a Variant does if it has it, and
 * any other column converts from it. Without one, they go by the value and by the call that puts it. */
chn_status chn_builder_choose(chn_builder *builder, const char *type, size_t size, chn_error **error);

/* Fails unless every column has its value. */
chn_status chn_builder_end_row(chn_builder *builder, chn_error **error);

/* Takes back the unfinished row, for a caller that finds a fault of its own halfway. */
void chn_builder_cancel_row(chn_builder *builder);

/* Whole buffers. Each column is a tree of slots that mirrors its layout (see block.h). Slots belong to the
 * builder. A block is built from rows or from buffers, not from both. */
typedef struct chn_slot chn_slot;

/* The slot of a column, a child of a slot, and the type that a slot takes. */
chn_slot *chn_builder_slot(chn_builder *builder, size_t column);
chn_slot *chn_slot_child(chn_slot *slot, size_t index);
const chn_type *chn_slot_type(const chn_slot *slot);

/* Adds a child that lasts until the next finish or reset: to a Dynamic, a type; to a JSON, a dynamic path. */
chn_status chn_slot_add_child(chn_slot *slot, const char *name, size_t size, chn_slot **child,
                              chn_error **error);

/* Sets a slot's values, string bytes, null map, dictionary indexes or discriminators: `count` items of
 * `width` bytes, at any alignment. They are copied if `release` is NULL. Otherwise they are borrowed, and
 * must stay unchanged until `release` is called, which happens once even if this call fails. A LowCardinality
 * slot with no indexes takes one value a row in its child, and a Nullable with no null map has no NULLs.
 * Tuple() takes its row count with a width of 0. */
chn_status chn_slot_set_values(chn_slot *slot, const void *values, size_t count, size_t width,
                               chn_release_fn release, void *context, chn_error **error);

/* Sets the offsets of a string or array slot: `rows` + 1 of uint64_t, the first 0. Copied or borrowed
 * likewise. A JSON slot that is given offsets and bytes holds one document a row. */
chn_status chn_slot_set_offsets(chn_slot *slot, const void *offsets, size_t rows, chn_release_fn release,
                                void *context, chn_error **error);

/* Fills a slot, children and all, from a column of a block. chn_builder_finish converts its values as it
 * would those of rows. The builder keeps a reference to the block, whose buffers are shared if the types
 * agree. */
chn_status chn_slot_set_column(chn_slot *slot, const chn_block *block, size_t column, chn_error **error);

#ifdef __cplusplus
}
#endif
#endif
