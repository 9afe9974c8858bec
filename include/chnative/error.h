/* Errors: what failed, and what is safe to do next. */
#ifndef CHNATIVE_ERROR_H
#define CHNATIVE_ERROR_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The status that the failed call returned. An error is the caller's, and outlives every other handle. */
chn_status chn_error_status(const chn_error *error);

/* Names the cause. It holds no secret, and no control character but line feeds, so it is safe to print. */
const char *chn_error_message(const chn_error *error);

/* Nonzero if the connection, with its session, can take another operation. It is 0 for an error from
 * a call that involves no connection, such as a builder's. */
int32_t chn_error_connection_alive(const chn_error *error);

/* Nonzero if the operation is known to have had no effect, so that repeating it cannot do anything twice. */
int32_t chn_error_retry_safe(const chn_error *error);

/* Nonzero if the cause tends to pass, so that a later attempt may succeed: a host that is down or restarting,
 * a lost connection, a timeout, or a server that is overloaded or read-only. Repeat an operation that is not
 * also chn_error_retry_safe only if doing it twice is harmless, as for an insert with a deduplication token.
 */
int32_t chn_error_transient(const chn_error *error);

/* The server's exceptions, outermost first. There are none unless the server sent one. */
size_t chn_error_exception_count(const chn_error *error);
int32_t chn_error_exception_code(const chn_error *error, size_t index);

enum { CHN_EXCEPTION_NAME = 1, CHN_EXCEPTION_MESSAGE = 2, CHN_EXCEPTION_STACK_TRACE = 3 };

/* One of an exception's CHN_EXCEPTION_ texts, unescaped: it may hold control characters. */
const char *chn_error_exception_text(const chn_error *error, size_t index, int32_t which, size_t *size);

/* The name of a server's error code, such as "UNKNOWN_TABLE" for 60; NULL for one that is not known. */
const char *chn_exception_code_name(int32_t code);

void chn_error_free(chn_error *error);

#ifdef __cplusplus
}
#endif
#endif
