/* A call from Go to C costs more than a cell's getter does, so this runs one over a whole column. */
#ifndef CHNATIVE_GO_GETTERS_H
#define CHNATIVE_GO_GETTERS_H

#include <chnative/chnative.h>

/* Each fills an array of: int64_t, uint64_t, double, 16 bytes, cell_time, int64_t. */
enum { GET_INT, GET_UINT, GET_DOUBLE, GET_UUID, GET_TIME, GET_NANOSECONDS };

typedef struct {
    int64_t seconds;
    int32_t nanoseconds;
    int32_t utc_offset;
} cell_time;

/* Leaves out the rows with a nonzero byte in `skip`, which may be NULL. */
chn_status get_cells(const chn_column *column, int32_t getter, const uint8_t *skip, void *values,
                     chn_error **error);

#endif
