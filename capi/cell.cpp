#include "values/cell.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include <chnative/cell.h>

using namespace chn;
using namespace chn::capi;

namespace {

template <class Number>
chn_status get_number(std::optional<Number> (*get)(const Column &, size_t), const chn_column *column,
                      size_t row, Number *value, chn_error **error) {
    return guard(error, [&] {
        Number &result = output(value, "value");
        const std::optional<Number> cell = get(required(from_handle(column), "column"), row);
        result = cell.value_or(0);
        return cell ? CHN_OK : CHN_NULL;
    });
}

} // namespace

chn_status chn_cell_int(const chn_column *column, size_t row, int64_t *value, chn_error **error) {
    return get_number(cell_int, column, row, value, error);
}

chn_status chn_cell_uint(const chn_column *column, size_t row, uint64_t *value, chn_error **error) {
    return get_number(cell_uint, column, row, value, error);
}

chn_status chn_cell_double(const chn_column *column, size_t row, double *value, chn_error **error) {
    return get_number(cell_double, column, row, value, error);
}

chn_status chn_cell_text(const chn_column *column, size_t row, const char **text, size_t *size,
                         chn_error **error) {
    return guard(error, [&] {
        if (size != nullptr) *size = 0;
        const char *&start = required(text, "text") = "";
        const std::string_view cell = cell_text(required(from_handle(column), "column"), row);
        if (cell.data() == nullptr) return CHN_NULL;
        start = cell.data();
        if (size != nullptr) *size = cell.size();
        return CHN_OK;
    });
}

chn_status chn_cell_time(const chn_column *column, size_t row, chn_unit unit, int64_t *count,
                         int32_t *nanoseconds, int32_t *utc_offset, chn_error **error) {
    return guard(error, [&] {
        int64_t &whole = output(count, "count");
        const std::optional<CellTime> cell = cell_time(required(from_handle(column), "column"), row, unit);
        const CellTime time = cell.value_or(CellTime());
        whole = time.count;
        if (nanoseconds != nullptr) *nanoseconds = time.nanoseconds;
        if (utc_offset != nullptr) *utc_offset = time.utc_offset;
        return cell ? CHN_OK : CHN_NULL;
    });
}

chn_status chn_cell_uuid(const chn_column *column, size_t row, void *bytes, chn_error **error) {
    return guard(error, [&] {
        using Uuid = std::array<uint8_t, 16>;
        Uuid &result = output(static_cast<Uuid *>(bytes), "bytes");
        const std::optional<Uuid> cell = cell_uuid(required(from_handle(column), "column"), row);
        result = cell.value_or(Uuid());
        return cell ? CHN_OK : CHN_NULL;
    });
}
