/* Arrow streams of blocks that the caller supplies, for one that reads a result itself: to see its other
 * events, or to wait in its own way. */
#ifndef CHNATIVE_FEED_H
#define CHNATIVE_FEED_H

#include <chnative/arrow.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_feed chn_feed;

/* Called on the consumer's thread when it needs a block. It answers with one chn_feed_put or with
 * chn_feed_fail. Returning without an answer fails the stream, so a callback that its runtime cuts short
 * cannot pass for the end. */
typedef void (*chn_fill_fn)(void *context);

/* Makes a stream with the schema of `header`, whose rows are left out. `options` may be NULL. Releasing the
 * stream calls nothing of the caller's. */
chn_status chn_feed_new(const chn_block *header, const chn_options *options, chn_fill_fn fill, void *context,
                        struct ArrowArrayStream *stream, chn_feed **feed, chn_error **error);

/* Answers with a block, to which the stream takes its own reference, or with NULL for the end. */
void chn_feed_put(chn_feed *feed, const chn_block *block);

/* Answers with an error for the consumer. It overrides a chn_feed_put. */
void chn_feed_fail(chn_feed *feed, const char *message);

/* Zero once `fill` will not be called again: the stream has ended, failed or been released. Any thread may
 * ask. */
int32_t chn_feed_is_open(const chn_feed *feed);

/* A stream that is still open fails from now on. It must not be in a call meanwhile. */
void chn_feed_free(chn_feed *feed);

#ifdef __cplusplus
}
#endif
#endif
