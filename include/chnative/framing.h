/* The framing formats of ClickHouse's HTTP interface, for callers with an HTTP stack of their own. */
#ifndef CHNATIVE_FRAMING_H
#define CHNATIVE_FRAMING_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_packet_reader chn_packet_reader;
typedef struct chn_packet_writer chn_packet_writer;

/* The first three kinds hold bytes of the output format. The rest hold JSON, the same in every framing. */
typedef int32_t chn_packet_kind;
enum {
    CHN_PACKET_DATA = 1,
    CHN_PACKET_TOTALS = 2,
    CHN_PACKET_EXTREMES = 3,
    CHN_PACKET_PROGRESS = 4,       /* an object of running totals */
    CHN_PACKET_LOG = 5,            /* an object */
    CHN_PACKET_PROFILE_EVENTS = 6, /* an array of objects */
    CHN_PACKET_EXCEPTION = 7       /* {"exception":"..."} */
};

/* Decodes a response's body, which `read` supplies. `content_type` is the response's Content-Type, and one
 * that names no framing gives CHN_ERR_UNSUPPORTED. Of `options`, which may be NULL, max_frame_bytes counts.
 */
chn_status chn_packet_reader_new(const chn_options *options, const char *content_type, chn_read_fn read,
                                 void *context, chn_packet_reader **reader, chn_error **error);

/* Gives the next whole packet of a known kind, valid until the next call. Returns CHN_AGAIN when the callback
 * does, and CHN_DONE only if the body ends with its final progress packet. The call after an exception packet
 * fails with CHN_ERR_SERVER. After a failure, every call repeats it. */
chn_status chn_packet_reader_next(chn_packet_reader *reader, chn_packet_kind *kind, const char **data,
                                  size_t *size, chn_error **error);
void chn_packet_reader_free(chn_packet_reader *reader);

/* Encodes packets as the server does under that Content-Type. */
chn_status chn_packet_writer_new(const char *content_type, chn_packet_writer **writer, chn_error **error);

/* Takes a packet as chn_packet_reader_next gives it. Its encoding is valid until the next call. */
chn_status chn_packet_writer_encode(chn_packet_writer *writer, chn_packet_kind kind, const char *data,
                                    size_t size, const char **encoded, size_t *encoded_size,
                                    chn_error **error);
void chn_packet_writer_free(chn_packet_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
