#include "tape.h"

#include <string.h>

static chn_status play_step(chn_builder *builder, const tape_step *step, const char *text,
                            chn_error **error) {
    const int64_t value = step->value;
    double real = 0;
    switch (step->call) {
    case TAPE_NULL: return chn_builder_put_null(builder, error);
    case TAPE_DEFAULT: return chn_builder_put_default(builder, error);
    case TAPE_BOOL: return chn_builder_put_bool(builder, (int32_t)value, error);
    case TAPE_INT: return chn_builder_put_int(builder, value, error);
    case TAPE_UINT: return chn_builder_put_uint(builder, (uint64_t)value, error);
    case TAPE_DOUBLE: memcpy(&real, &value, sizeof real); return chn_builder_put_double(builder, real, error);
    case TAPE_TIME:
        return chn_builder_put_time(builder, value, CHN_UNIT_SECOND, step->nanoseconds, step->utc_offset,
                                    error);
    case TAPE_DURATION: return chn_builder_put_duration(builder, value, CHN_UNIT_NANOSECOND, 0, error);
    case TAPE_OPEN: return chn_builder_open(builder, error);
    case TAPE_OPEN_SHAPE: return chn_builder_open_shape(builder, (chn_shape)value, error);
    case TAPE_CLOSE: return chn_builder_close(builder, error);
    case TAPE_END_ROW: return chn_builder_end_row(builder, error);
    case TAPE_NUMBER: return chn_builder_put_number(builder, text, (size_t)value, error);
    case TAPE_TEXT: return chn_builder_put_text(builder, text, (size_t)value, error);
    case TAPE_BYTES: return chn_builder_put_bytes(builder, text, (size_t)value, error);
    case TAPE_UUID: return chn_builder_put_uuid(builder, text, error);
    default: return chn_builder_choose(builder, text, (size_t)value, error);
    }
}

chn_status tape_play(chn_builder *builder, const tape_step *steps, size_t count, const char *text,
                     chn_error **error) {
    if (text == NULL) text = "";
    for (size_t i = 0; i < count; i++) {
        const chn_status status = play_step(builder, &steps[i], text, error);
        if (status != CHN_OK) return status;
        if (steps[i].call >= TAPE_NUMBER) text += steps[i].value;
    }
    return CHN_OK;
}
