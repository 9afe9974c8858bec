/* Blocks and their columns: immutable, validated, and independent of where they came from. */
#ifndef CHNATIVE_BLOCK_H
#define CHNATIVE_BLOCK_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every column of a block has this many rows. */
size_t chn_block_rows(const chn_block *block);

/* Columns, with their types, buffers and children, are borrowed from the block. */
size_t chn_block_column_count(const chn_block *block);
const chn_column *chn_block_column(const chn_block *block, size_t index);

/* Names can repeat, so columns are addressed by position. */
const char *chn_block_column_name(const chn_block *block, size_t index, size_t *size);

/* The position of the first column with this name. With none it is SIZE_MAX, for which chn_block_column gives
 * NULL. */
size_t chn_block_find_column(const chn_block *block, const char *name, size_t size);

/* The bytes that the block's buffers hold. */
size_t chn_block_bytes(const chn_block *block);

/* BlockInfo, which distributed aggregation uses. Each output may be NULL. */
void chn_block_info(const chn_block *block, int32_t *is_overflows, int32_t *bucket,
                    const int32_t **out_of_order_buckets, size_t *out_of_order_count);

/* A block of the columns at these positions, or of none. It shares their buffers, and knows the same session.
 */
chn_status chn_block_select(const chn_block *block, const size_t *positions, size_t count,
                            chn_block **selected, chn_error **error);

/* Adds a reference and returns `block`. Each reference is dropped by one chn_block_free. */
chn_block *chn_block_retain(chn_block *block);
void chn_block_free(chn_block *block);

/* How a column lies in memory. Ask the column, not its type: JSON sent as text has the string layout.
 *
 *   layout      accessor              children
 *   FIXED       chn_column_values     none
 *   STRING      chn_column_strings    none
 *   NULLABLE    chn_column_nulls      the values, one a row
 *   ARRAY       chn_column_offsets    the elements
 *   TUPLE       none                  one for each element
 *   DICTIONARY  chn_column_indexes    the keys (NULLABLE if the type is)
 *   VARIANT     chn_column_variants   one for each type, holding only its own rows
 *   OBJECT      none                  the typed paths, the dynamic paths, and last all other paths, as a
 *                                     Map(String, Dynamic) that is sorted within each row
 *
 * The library's own buffers are 64-byte aligned. */
typedef int32_t chn_layout;
enum {
    CHN_LAYOUT_FIXED = 1,
    CHN_LAYOUT_STRING = 2,
    CHN_LAYOUT_NULLABLE = 3,
    CHN_LAYOUT_ARRAY = 4,
    CHN_LAYOUT_TUPLE = 5,
    CHN_LAYOUT_DICTIONARY = 6,
    CHN_LAYOUT_VARIANT = 7,
    CHN_LAYOUT_OBJECT = 8
};

/* The discriminator of a NULL. Any other is the index of a child. */
#define CHN_NULL_DISCRIMINATOR UINT32_MAX

/* A child has its own layout, type and number of rows. */
chn_layout chn_column_layout(const chn_column *column);
const chn_type *chn_column_type(const chn_column *column);
size_t chn_column_rows(const chn_column *column);

/* The zone that a DateTime or DateTime64 column is shown in: its type's, else the session's, else the
 * server's. It is UTC where there is none of those, and empty for a column of another type. */
const char *chn_column_time_zone(const chn_column *column, size_t *size);

/* The bytes of a FIXED value or of a DICTIONARY index; 0 for the other layouts. */
size_t chn_column_width(const chn_column *column);

/* FIXED: one value a row. Fails unless they are `width` bytes wide, since types are known only at run time.
 */
chn_status chn_column_values(const chn_column *column, size_t width, const void **values, chn_error **error);

/* STRING: row i is the bytes from offsets[i] up to offsets[i + 1]. They are not NUL-terminated. */
chn_status chn_column_strings(const chn_column *column, const uint64_t **offsets, const char **bytes,
                              chn_error **error);

/* NULLABLE: one byte a row, nonzero for NULL. */
chn_status chn_column_nulls(const chn_column *column, const uint8_t **nulls, chn_error **error);

/* ARRAY: row i is the child's rows from offsets[i] up to offsets[i + 1]. */
chn_status chn_column_offsets(const chn_column *column, const uint64_t **offsets, chn_error **error);

/* DICTIONARY: row i is the child's row indexes[i]. `width` must be chn_column_width, which varies by block.
 */
chn_status chn_column_indexes(const chn_column *column, size_t width, const void **indexes,
                              chn_error **error);

/* VARIANT: row i is row positions[i] of child discriminators[i]. A Dynamic's children vary by block. */
chn_status chn_column_variants(const chn_column *column, const uint32_t **discriminators,
                               const uint32_t **positions, chn_error **error);

/* The children that the table of layouts lists. */
size_t chn_column_child_count(const chn_column *column);
const chn_column *chn_column_child(const chn_column *column, size_t index);

/* The path of an OBJECT's child, or the name of a TUPLE's; NULL for a child that has none. */
const char *chn_column_child_name(const chn_column *column, size_t index, size_t *size);

/* Follows one cell through NULLABLE, DICTIONARY and VARIANT to the column and row that hold its value. With a
 * `path`, the cell must be a JSON object, and the value is the one at that dotted path, wherever this block
 * keeps it. `*holder` is NULL for a NULL or an absent path. */
chn_status chn_column_locate(const chn_column *column, size_t row, const char *path, size_t path_size,
                             const chn_column **holder, size_t *holder_row, chn_error **error);

#ifdef __cplusplus
}
#endif
#endif
