/* The server's side of the native protocol, for gateways, auditors and test doubles.
 *
 * A listener accepts sessions. A session gives the client's requests, and takes the same events that a result
 * gives. Pings, and requests for the status of tables, are answered for it.
 *
 * A call that is out of turn is CHN_ERR_MISUSE, and changes nothing. Any other failure ends the session: the
 * client is told why if it can be, and every later call repeats it. */
#ifndef CHNATIVE_SERVER_H
#define CHNATIVE_SERVER_H

#include <chnative/base.h>
#include <chnative/loop.h>
#include <chnative/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct chn_listener chn_listener;
typedef struct chn_session chn_session;

/* Listens on the first address of the option `host`, which is localhost unless it is set. With no `port`, the
 * system picks one. `secure` needs `tls_cert_file`. The timeouts, the limits, `max_revision`, the chunking
 * and the encodings hold for every session. */
chn_status chn_listener_new(const chn_options *options, chn_listener **listener, chn_error **error);

enum {
    CHN_LISTENER_PORT = 1,
    CHN_LISTENER_DESCRIPTOR = 2, /* readable while a client waits, for an event loop of the caller's */
    CHN_LISTENER_SESSIONS = 3    /* those that have not been freed */
};

/* One of the numbers above. */
uint64_t chn_listener_number(const chn_listener *listener, int32_t which);

/* Gives the next client, from whom nothing has been read yet. Returns CHN_AGAIN after `timeout_ms` (or
 * CHN_WAIT_FOREVER). The listener can go on after a failure, such as a lack of descriptors. */
chn_status chn_listener_accept(chn_listener *listener, int64_t timeout_ms, chn_session **session,
                               chn_error **error);

/* Its sessions go on. */
void chn_listener_free(chn_listener *listener);

/* As chn_conn_set_wait, chn_conn_watch and chn_loop_watch are for a connection. */
void chn_session_set_wait(chn_session *session, int64_t milliseconds);
uint64_t chn_session_watch(chn_session *session, int32_t *fd, int32_t *wants, int64_t *timeout_ms);
chn_status chn_loop_watch_session(chn_loop *loop, chn_session *session, void *tag, chn_error **error);
chn_status chn_loop_watch_listener(chn_loop *loop, chn_listener *listener, void *tag, chn_error **error);

typedef int32_t chn_request;
enum {
    CHN_REQUEST_LOGIN = 1,       /* answer with chn_session_welcome or chn_session_fail */
    CHN_REQUEST_QUERY = 2,       /* answer with events, and then chn_session_end or chn_session_fail */
    CHN_REQUEST_ROWS = 3,        /* a block of an insert, in the types that the client chose */
    CHN_REQUEST_END_OF_ROWS = 4, /* only after this may the rows count as whole */
    CHN_REQUEST_CANCEL = 5       /* stop, and call chn_session_end */
};

/* Sends what is left of an answer, and waits for the client's next request. `*block` is the caller's, or
 * NULL. Returns CHN_DONE once the client has left between queries, or has been refused. */
chn_status chn_session_next(chn_session *session, chn_request *request, chn_block **block, chn_error **error);

enum {
    CHN_SESSION_REVISION = 1,      /* the one that both ends speak, if the welcome does not lower it */
    CHN_SESSION_VERSION_MAJOR = 2, /* the client's */
    CHN_SESSION_VERSION_MINOR = 3,
    /* Of the present query. */
    CHN_SESSION_COMPRESSED = 4,
    CHN_SESSION_TAKES_ROWS = 5,     /* 1 for an insert whose rows come once CHN_EVENT_HEADER has been sent */
    CHN_SESSION_CANCELLED = 6,      /* as of the last call that sent or waited */
    CHN_SESSION_EXTERNAL_BLOCKS = 7 /* see chn_session_external */
};

/* One of the numbers above. */
uint64_t chn_session_number(const chn_session *session, int32_t which);

enum {
    CHN_SESSION_ADDRESS = 101, /* the client's, with its port */
    CHN_SESSION_CLIENT_NAME = 102,
    CHN_SESSION_DATABASE = 103,
    CHN_SESSION_USER = 104,     /* empty with a JWT */
    CHN_SESSION_PASSWORD = 105, /* empty with a JWT */
    CHN_SESSION_JWT = 106,
    /* Of the present query. */
    CHN_SESSION_SQL = 107,
    CHN_SESSION_MASKED_SQL = 108, /* for a log: see the manual for what it hides */
    CHN_SESSION_QUERY_ID = 109    /* empty if the client leaves it to the server */
};

/* One of the texts above, valid until the next chn_session_next. The client chose it: it may hold any byte.
 */
const char *chn_session_text(const chn_session *session, int32_t which, size_t *size);

enum {
    CHN_SESSION_SETTINGS = 201,  /* name String, flags UInt64, value String */
    CHN_SESSION_PARAMETERS = 202 /* name String, value String, the latter as CHN_PARAM_TEXT takes it */
};

/* One of the tables above, of the present query. */
chn_status chn_session_table(const chn_session *session, int32_t which, chn_block **block, chn_error **error);

/* A block of one of the present query's external tables, and that table's name. */
chn_status chn_session_external(const chn_session *session, size_t index, chn_block **block,
                                const char **name, size_t *size, chn_error **error);

/* The present query with all that came with it, to run on a connection. */
chn_status chn_session_query(const chn_session *session, chn_query **query, chn_error **error);

/* The calls below return CHN_AGAIN, having done nothing, while earlier bytes wait for the client. */

/* Accepts the login. The client is told the name, version, revision, time zone and settings of the server
 * that `like` is open to. With NULL, it is told of a recent ClickHouse, with the listener's `chn.time_zone`
 * and settings. */
chn_status chn_session_welcome(chn_session *session, const chn_conn *like, chn_error **error);

/* What the events that have no block will tell: a number of progress or profile information, as a total so
 * far; CHN_RESULT_TIME_ZONE; or CHN_RESULT_COLUMN_DEFAULTS. Each query starts with none. */
chn_status chn_session_set_number(chn_session *session, int32_t which, uint64_t value, chn_error **error);
chn_status chn_session_set_text(chn_session *session, int32_t which, const char *text, size_t size,
                                chn_error **error);

/* Sends an event, with its block or NULL. The header goes before any rows, which must have its types; for an
 * insert it is the schema. An event that the client's revision lacks is left out. */
chn_status chn_session_send(chn_session *session, chn_event event, const chn_block *block, chn_error **error);

/* Tells the client that its query has succeeded, or has been cancelled. */
chn_status chn_session_end(chn_session *session, chn_error **error);

/* Refuses the login, or ends the query, with one of ClickHouse's error codes. */
chn_status chn_session_fail(chn_session *session, int32_t code, const char *message, size_t size,
                            chn_error **error);

/* Closes the connection. To the client, an answer that has not ended is an error. */
void chn_session_free(chn_session *session);

#ifdef __cplusplus
}
#endif
#endif
