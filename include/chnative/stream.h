/* Native files and streams, with no server. */
#ifndef CHNATIVE_STREAM_H
#define CHNATIVE_STREAM_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_reader chn_reader;
typedef struct chn_writer chn_writer;

/* `options` may be NULL. Those that count are the format's (`revision`, `compression` and the like) and the
 * limits. The defaults are those of the server's FORMAT Native. `release`, which may be NULL, is called when
 * the reader is freed, as by the consumer of its Arrow stream. */
chn_status chn_reader_new(const chn_options *options, chn_read_fn read, chn_release_fn release, void *context,
                          chn_reader **reader, chn_error **error);

/* The same from `data`, which is borrowed until the reader is freed. Blocks do not refer to it. */
chn_status chn_reader_new_memory(const chn_options *options, const void *data, size_t size,
                                 chn_release_fn release, void *context, chn_reader **reader,
                                 chn_error **error);

/* Gives the next block that has columns. Returns CHN_DONE at a clean end, and CHN_AGAIN when the callback
 * does. After a failure, every call repeats it. */
chn_status chn_reader_next(chn_reader *reader, chn_block **block, chn_error **error);
void chn_reader_free(chn_reader *reader);

/* With `write` NULL, the bytes gather in memory for chn_writer_take. */
chn_status chn_writer_new(const chn_options *options, chn_write_fn write, void *context, chn_writer **writer,
                          chn_error **error);

/* Writes a whole block, leaving nothing buffered. Returns CHN_AGAIN when the callback does. After a failure,
 * every call repeats it. */
chn_status chn_writer_write(chn_writer *writer, const chn_block *block, chn_error **error);

/* The bytes gathered since the last take, valid until the next call on the writer. */
const void *chn_writer_take(chn_writer *writer, size_t *size);
void chn_writer_free(chn_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
