/* Single cells as C values. Each getter sees through Nullable, LowCardinality, Variant and Dynamic, and
 * returns CHN_NULL, with zeros or empty text, for a NULL. A value that does not fit is CHN_ERR_VALUE, by the
 * rules that a builder follows. For whole columns, the buffers of block.h are much faster. */
#ifndef CHNATIVE_CELL_H
#define CHNATIVE_CELL_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any number that is whole and in range, or its text; an Enum's value; a date's, time's or interval's days or
 * ticks. */
chn_status chn_cell_int(const chn_column *column, size_t row, int64_t *value, chn_error **error);
chn_status chn_cell_uint(const chn_column *column, size_t row, uint64_t *value, chn_error **error);

/* The double that is nearest to any number, or to its text. */
chn_status chn_cell_double(const chn_column *column, size_t row, double *value, chn_error **error);

/* Any cell, as the server's TabSeparatedRaw shows it. The block keeps the text, so for many cells a
 * chn_formatter takes less memory. */
chn_status chn_cell_text(const chn_column *column, size_t row, const char **text, size_t *size,
                         chn_error **error);

/* A date or time as whole `unit`s since 1970, floored, or a Time or an Interval as its length. `nanoseconds`
 * gets what is left within the last second. `utc_offset` gets the seconds by which the column's zone is then
 * ahead of UTC: CHN_NO_ZONE for a date, and 0 for a length. Either may be NULL. */
chn_status chn_cell_time(const chn_column *column, size_t row, chn_unit unit, int64_t *count,
                         int32_t *nanoseconds, int32_t *utc_offset, chn_error **error);

/* Stores the 16 bytes of a UUID in the order of its text (RFC 9562), which is not their order in the column.
 */
chn_status chn_cell_uuid(const chn_column *column, size_t row, void *bytes, chn_error **error);

#ifdef __cplusplus
}
#endif
#endif
