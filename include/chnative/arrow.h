/* Arrow both ways, by the C data and C stream interfaces. A batch is a struct array with one field a column.
 *
 * An exported schema depends only on the columns' names and types and on these options, so all blocks of a
 * result share it. Each field's metadata holds its type name under `clickhouse.type`.
 *
 *   arrow_strings      utf8 (invalid bytes are an error) or binary
 *   arrow_dynamic      text or binary, for Dynamic and JSON
 *   arrow_variant      sparse_union, dense_union, struct or text
 *   arrow_numbers      typed or raw, for Decimal, DateTime64, Time64 and Enum
 *   chn.arrow_offsets  large or small, for strings and lists
 *   arrow_lossless     true for forms that insert back equal, whatever the others say
 *
 * The first value of each is its default. Importing takes every form, and needs no option. */
#ifndef CHNATIVE_ARROW_H
#define CHNATIVE_ARROW_H

#include <chnative/base.h>
#include <chnative/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/* Exports one block, and never waits: a caller with a loop of its own takes the schema from a result's header
 * and an array from each of its blocks. `options`, `schema` and `array` may each be NULL. The array shares
 * the block's buffers and keeps them alive. After a failure, neither output needs releasing. */
chn_status chn_block_export_arrow(const chn_block *block, const chn_options *options,
                                  struct ArrowSchema *schema, struct ArrowArray *array, chn_error **error);

/* Waits for the header, then exports the remaining data blocks as a stream. On CHN_OK, and only then, the
 * stream owns the result: do not use or free it. With `options` NULL, the connection's apply. A later failure
 * reaches the consumer as an error, and CHN_AGAIN as EAGAIN, so most consumers need a blocking connection. */
chn_status chn_result_export_arrow(chn_result *result, const chn_options *options,
                                   struct ArrowArrayStream *stream, chn_error **error);

/* The same for a reader, whose first block gives the schema. With `options` NULL, the reader's apply. */
chn_status chn_reader_export_arrow(chn_reader *reader, const chn_options *options,
                                   struct ArrowArrayStream *stream, chn_error **error);

/* Why a stream that this library exported has failed, with the server's exceptions if it sent any: the
 * status and the error that the result or the reader gave. CHN_OK if it has not failed. `stream` may be a
 * copy of one that a consumer has taken, until the consumer releases it. */
chn_status chn_arrow_stream_error(const struct ArrowArrayStream *stream, chn_error **error);

/* The columns that batches of this schema have, with no rows, as chn_block_import_arrow gives them when it
 * has no header. These are the names to insert into: a pandas index is among them if it has a name. */
chn_status chn_block_import_arrow_schema(const struct ArrowSchema *schema, chn_block **header,
                                         chn_error **error);

/* Converts a batch to the columns of `header`, which are matched by name. With `header` NULL, the types come
 * from the fields' metadata or else from their Arrow types. Values are converted as rows would be. One that
 * does not fit is an error that names the column and the row, counted from `first_row`. The schema stays the
 * caller's. The array is taken over, even on failure, since the block may share its buffers; it may be
 * released from any thread. */
chn_status chn_block_import_arrow(const chn_block *header, const struct ArrowSchema *schema,
                                  struct ArrowArray *array, uint64_t first_row, chn_block **block,
                                  chn_error **error);

/* Reads a stream to its end, converting and sending it in blocks of bounded size. It does not finish the
 * insert. The stream stays the caller's to release, and after CHN_AGAIN must be passed again. After a
 * failure, earlier rows have been sent: free the insert to abort it. After chn_conn_set_wait has set a limit,
 * each call sends at most one block, and gives CHN_AGAIN until the stream has ended. */
chn_status chn_insert_write_arrow(chn_insert *insert, struct ArrowArrayStream *stream, chn_error **error);

#ifdef __cplusplus
}
#endif
#endif
