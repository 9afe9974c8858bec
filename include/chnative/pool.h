/* Pools of connections, for any number of threads. */
#ifndef CHNATIVE_POOL_H
#define CHNATIVE_POOL_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_pool chn_pool;

/* Opens no connection yet. The options that start with `pool_` give its size and its timeouts. */
chn_status chn_pool_new(const chn_options *options, chn_pool **pool, chn_error **error);

/* Returns at once, with a connection that is not yet open. chn_conn_connect, or its first operation, waits
 * for a place in the pool, then checks an idle connection or opens a new one. chn_conn_free gives it back. */
chn_status chn_pool_acquire(chn_pool *pool, chn_conn **conn, chn_error **error);

/* Connections opened from now on log in as `options` say. Its other options are ignored. */
chn_status chn_pool_set_credentials(chn_pool *pool, const chn_options *options, chn_error **error);

enum { CHN_POOL_IN_USE = 1, CHN_POOL_IDLE = 2, CHN_POOL_WAITING = 3 };

/* How many connections are in one of the states above, at this moment. */
size_t chn_pool_number(const chn_pool *pool, int32_t which);

/* Closes the idle connections. Those in use go on until they are freed. */
void chn_pool_free(chn_pool *pool);

#ifdef __cplusplus
}
#endif
#endif
