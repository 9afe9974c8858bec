/* Connections: opening them, waiting on them, and what the server says of itself. */
#ifndef CHNATIVE_CONN_H
#define CHNATIVE_CONN_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Connects to a URL and logs in, blocking. */
chn_status chn_connect(const char *url, chn_conn **conn, chn_error **error);

/* Makes a connection that is not yet open. chn_conn_connect, or its first operation, opens it. Once lost, it
 * stays lost: a reconnect would silently drop the session. */
chn_status chn_conn_new(const chn_options *options, chn_conn **conn, chn_error **error);

/* Opens the connection, unless it is open. `cancel` may be NULL, here and wherever a call takes one. */
chn_status chn_conn_connect(chn_conn *conn, chn_cancel *cancel, chn_error **error);

/* Checks that the server answers, with one round trip. */
chn_status chn_conn_ping(chn_conn *conn, chn_cancel *cancel, chn_error **error);

/* Closes the connection or, if it is a pool's, gives it back. An open result or insert keeps it until freed.
 */
void chn_conn_free(chn_conn *conn);

enum {
    CHN_CONN_IDLE = 1, /* it can take an operation; also before it is open */
    CHN_CONN_BUSY = 2,
    CHN_CONN_LOST = 3 /* after a failure, a close by the server or a fork, and for NULL */
};

/* One of the above, with no round trip. From any thread, even during another call. */
int32_t chn_conn_status(const chn_conn *conn);

/* For a pool of the caller's own: 1 if the connection is idle and as it was opened, so that another user may
 * have it. 0 after SET, USE, a temporary table and their kin. It waits up to 20 ms for a cancelled query to
 * end. */
int32_t chn_conn_reusable(chn_conn *conn);

enum { CHN_WAIT_FOREVER = -1 };

/* How long a call on the connection, its results or its inserts may block before it returns CHN_AGAIN: 0 for
 * never, or CHN_WAIT_FOREVER, the default. Timeouts apply either way. */
void chn_conn_set_wait(chn_conn *conn, int64_t milliseconds);

enum { CHN_WANT_READ = 1, CHN_WANT_WRITE = 2 };

/* After CHN_AGAIN: repeat the call when descriptor `fd` is ready for any of `wants`, or after `timeout_ms`.
 * That is -1 for no limit, and 0 if there is more to do at once, so edge-triggered watchers are safe. `fd` is
 * -1 if there is nothing to watch. Returns a number that changes whenever the descriptor does, even to
 * another with the same value: then forget the old one, which stays open until the next call on the
 * connection. */
uint64_t chn_conn_watch(const chn_conn *conn, int32_t *fd, int32_t *wants, int64_t *timeout_ms);

/* Before connecting: the caller moves the bytes, in place of a socket. The connection then never waits: when
 * a callback returns CHN_AGAIN, so does the call. `release` may be NULL. */
chn_status chn_conn_set_transport(chn_conn *conn, chn_read_fn read, chn_write_fn write,
                                  chn_release_fn release, void *context, chn_error **error);

/* Gives back the memory that is kept for reuse, which a pool's connections share. */
void chn_conn_trim(chn_conn *conn);

enum {
    CHN_SERVER_VERSION_MAJOR = 1,
    CHN_SERVER_VERSION_MINOR = 2,
    CHN_SERVER_VERSION_PATCH = 3,
    CHN_SERVER_REVISION = 4,
    CHN_SERVER_NEGOTIATED_REVISION = 5,
    CHN_SERVER_CHUNKED_SEND = 6, /* 1 if what we send is chunked */
    CHN_SERVER_CHUNKED_RECEIVE = 7,
    CHN_SERVER_NONCE = 8,
    CHN_SERVER_PARALLEL_REPLICAS_VERSION = 9,
    CHN_SERVER_QUERY_PLAN_VERSION = 10,
    CHN_SERVER_CLUSTER_FUNCTION_VERSION = 11
};

/* One of the numbers above, or 0 before the connection is open. */
uint64_t chn_conn_server_number(const chn_conn *conn, int32_t which);

enum {
    CHN_SERVER_NAME = 101,
    CHN_SERVER_DISPLAY_NAME = 102,
    CHN_SERVER_TIME_ZONE = 103,
    CHN_SERVER_ADDRESS = 104 /* the host and port that answered */
};

/* One of the texts above, valid until the next call on the connection. */
const char *chn_conn_server_text(const chn_conn *conn, int32_t which, size_t *size);

enum {
    CHN_SERVER_SETTINGS = 201,      /* name String, flags UInt64, value String */
    CHN_SERVER_PASSWORD_RULES = 202 /* pattern String, message String */
};

/* One of the tables above, as the server sent it at login. */
chn_status chn_conn_server_table(const chn_conn *conn, int32_t which, chn_block **block, chn_error **error);

/* Asks after `count` tables. The block has a row for each that exists: database String, table String,
 * replicated UInt8, delay UInt64, readonly UInt8. */
chn_status chn_conn_tables_status(chn_conn *conn, const char *const *databases, const char *const *tables,
                                  size_t count, chn_cancel *cancel, chn_block **block, chn_error **error);

#ifdef __cplusplus
}
#endif
#endif
