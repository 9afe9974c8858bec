/* A call from Go to C costs more than most puts do, so Go records the puts and has them made at once. */
#ifndef CHNATIVE_GO_TAPE_H
#define CHNATIVE_GO_TAPE_H

#include <chnative/chnative.h>

enum {
    TAPE_NULL,
    TAPE_DEFAULT,
    TAPE_BOOL,
    TAPE_INT,
    TAPE_UINT,
    TAPE_DOUBLE,
    TAPE_TIME,
    TAPE_DURATION,
    TAPE_OPEN,
    TAPE_OPEN_SHAPE,
    TAPE_CLOSE,
    TAPE_END_ROW,
    /* These take the next `value` bytes of the text. */
    TAPE_NUMBER,
    TAPE_TEXT,
    TAPE_BYTES,
    TAPE_UUID,
    TAPE_CHOOSE
};

typedef struct {
    int64_t value;
    int32_t call;
    int32_t nanoseconds;
    int32_t utc_offset;
} tape_step;

chn_status tape_play(chn_builder *builder, const tape_step *steps, size_t count, const char *text,
                     chn_error **error);

#endif
