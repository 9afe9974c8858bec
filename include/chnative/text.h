/* Values as text. */
#ifndef CHNATIVE_TEXT_H
#define CHNATIVE_TEXT_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_formatter chn_formatter;

/* For a program with zone rules of its own. Stores the offset from UTC, in seconds, that a zone has at a Unix
 * time. `zone` is the name in the column's type, and empty if it has none. Returns CHN_OK, or a negative
 * status for an unknown zone. */
typedef chn_status (*chn_zone_fn)(void *context, const char *zone, int64_t unix_seconds, int32_t *offset);

enum {
    CHN_TEXT_TSV = 1,  /* byte for byte the server's TabSeparated */
    CHN_TEXT_RAW = 2,  /* the same, without the escaping of top-level strings */
    CHN_TEXT_JSON = 3, /* as a value in the server's JSON formats */

    /* Added to a style: a JSON key's %2E is a dot, as under the setting json_type_escape_dots_in_keys. */
    CHN_TEXT_DOTS_IN_KEYS = 256,
    /* Added to a style, for text that a program reads: times are RFC 3339 in UTC, and floats have a point or
     * an exponent. The server's own text tells neither a time's zone nor a float from an integer. */
    CHN_TEXT_EXACT = 512
};

/* With `zone` NULL, a time is shown in its chn_column_time_zone, by the system's tzdata. */
chn_status chn_formatter_new(int32_t style, chn_zone_fn zone, void *context, chn_formatter **formatter,
                             chn_error **error);

/* One cell. The text is valid until the next call on the formatter. */
chn_status chn_formatter_cell(chn_formatter *formatter, const chn_column *column, size_t row,
                              const char **text, size_t *size, chn_error **error);

/* `count` of a block's rows from `first` on, a line each, with tabs between the cells. Valid likewise. */
chn_status chn_formatter_rows(chn_formatter *formatter, const chn_block *block, size_t first, size_t count,
                              const char **text, size_t *size, chn_error **error);

/* A whole column, as a block with one String column. */
chn_status chn_formatter_column(chn_formatter *formatter, const chn_column *column, chn_block **texts,
                                chn_error **error);

void chn_formatter_free(chn_formatter *formatter);

#ifdef __cplusplus
}
#endif
#endif
