/* One event loop for many connections on one thread. */
#ifndef CHNATIVE_LOOP_H
#define CHNATIVE_LOOP_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_loop chn_loop;

/* The loop owns no connection. It and the connections that it watches belong to the same thread. */
chn_status chn_loop_new(chn_loop **loop, chn_error **error);

/* After CHN_AGAIN: has chn_loop_next give `tag` back, once, when the call is worth repeating. Any call on the
 * connection, and freeing it, ends the watch. */
chn_status chn_loop_watch(chn_loop *loop, chn_conn *conn, void *tag, chn_error **error);

/* Waits for a watched connection. Returns CHN_AGAIN after `timeout_ms` (or CHN_WAIT_FOREVER), and CHN_DONE if
 * none is watched. */
chn_status chn_loop_next(chn_loop *loop, int64_t timeout_ms, void **tag, chn_error **error);

void chn_loop_free(chn_loop *loop);

#ifdef __cplusplus
}
#endif
#endif
