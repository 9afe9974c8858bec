#include "getters.h"

static chn_status get_time(const chn_column *column, size_t row, cell_time *time, chn_error **error) {
    return chn_cell_time(column, row, CHN_UNIT_SECOND, &time->seconds, &time->nanoseconds, &time->utc_offset,
                         error);
}

static chn_status get_cell(const chn_column *column, size_t row, int32_t getter, void *values,
                           chn_error **error) {
    switch (getter) {
    case GET_INT: return chn_cell_int(column, row, (int64_t *)values + row, error);
    case GET_UINT: return chn_cell_uint(column, row, (uint64_t *)values + row, error);
    case GET_DOUBLE: return chn_cell_double(column, row, (double *)values + row, error);
    case GET_UUID: return chn_cell_uuid(column, row, (uint8_t(*)[16])values + row, error);
    case GET_TIME: return get_time(column, row, (cell_time *)values + row, error);
    default:
        return chn_cell_time(column, row, CHN_UNIT_NANOSECOND, (int64_t *)values + row, NULL, NULL, error);
    }
}

chn_status get_cells(const chn_column *column, int32_t getter, const uint8_t *skip, void *values,
                     chn_error **error) {
    const size_t rows = chn_column_rows(column);
    for (size_t row = 0; row < rows; row++) {
        const chn_status status =
            skip != NULL && skip[row] != 0 ? CHN_OK : get_cell(column, row, getter, values, error);
        if (status < 0) return status;
    }
    return CHN_OK;
}
