/* Statuses, handles and callbacks that the other headers share. The rules of the API are in chnative.h. */
#ifndef CHNATIVE_BASE_H
#define CHNATIVE_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of a size: the text ends at its first NUL. */
#define CHN_CSTR SIZE_MAX

typedef int32_t chn_status;
enum {
    CHN_OK = 0,
    CHN_DONE = 1,  /* the sequence has ended, and is complete */
    CHN_AGAIN = 2, /* not finished: make the same call again */
    CHN_NULL = 3,  /* the cell is NULL */

    CHN_ERR_MISUSE = -1,           /* the call breaks a rule of the API */
    CHN_ERR_NO_MEMORY = -2,        /* an allocation failed */
    CHN_ERR_INTERNAL = -3,         /* a fault in this library */
    CHN_ERR_OPTION = -4,           /* a bad URL, option name or option value */
    CHN_ERR_TYPE = -5,             /* a malformed type, or columns that differ from the ones required */
    CHN_ERR_VALUE = -6,            /* a value that its column cannot hold */
    CHN_ERR_UNSUPPORTED = -7,      /* valid, but beyond this library, server or transport */
    CHN_ERR_LIMIT = -8,            /* past a limit; the message names the option */
    CHN_ERR_FORMAT = -9,           /* malformed or cut Native data */
    CHN_ERR_CHECKSUM = -10,        /* a compression frame was damaged */
    CHN_ERR_PROTOCOL = -11,        /* the peer broke the protocol, or speaks another */
    CHN_ERR_SERVER = -12,          /* the server sent an exception */
    CHN_ERR_CONNECT = -13,         /* no host could be reached */
    CHN_ERR_NETWORK = -14,         /* the connection was lost */
    CHN_ERR_TLS = -15,             /* the TLS handshake, a certificate or a record failed */
    CHN_ERR_HTTP = -16,            /* an HTTP reply that is not ClickHouse's, such as a proxy's */
    CHN_ERR_TIMEOUT = -17,         /* a timeout passed; the message names the option */
    CHN_ERR_CANCELLED = -18,       /* the cancel token was fired */
    CHN_ERR_BUSY = -19,            /* the connection is in use by another operation or thread */
    CHN_ERR_OUTCOME_UNKNOWN = -20, /* an insert's rows were sent, but the reply was lost */
    CHN_ERR_CALLBACK = -21         /* one of the caller's callbacks failed */
};

/* Units of time. The last three are months of the calendar, and have no fixed length. */
typedef int32_t chn_unit;
enum {
    CHN_UNIT_NANOSECOND = 0,
    CHN_UNIT_MICROSECOND = 1,
    CHN_UNIT_MILLISECOND = 2,
    CHN_UNIT_SECOND = 3,
    CHN_UNIT_MINUTE = 4,
    CHN_UNIT_HOUR = 5,
    CHN_UNIT_DAY = 6,
    CHN_UNIT_WEEK = 7,
    CHN_UNIT_MONTH = 8,
    CHN_UNIT_QUARTER = 9,
    CHN_UNIT_YEAR = 10
};

/* In place of an offset from UTC: a date, or a time as a clock on the wall shows it, counted as if in UTC. */
enum {
    CHN_NO_ZONE = 1000000,
    CHN_NO_ZONE_LATER = 1000001 /* where the clocks go back, the second time that they show it */
};

typedef struct chn_block chn_block;
typedef struct chn_builder chn_builder;
typedef struct chn_cancel chn_cancel;
typedef struct chn_column chn_column;
typedef struct chn_conn chn_conn;
typedef struct chn_error chn_error;
typedef struct chn_insert chn_insert;
typedef struct chn_options chn_options;
typedef struct chn_query chn_query;
typedef struct chn_result chn_result;
typedef struct chn_type chn_type;

/* Stores up to `capacity` bytes and their count. Returns CHN_OK (with at least one byte), CHN_DONE at the end
 * of the stream, CHN_AGAIN if nothing is there yet, or a negative status. */
typedef chn_status (*chn_read_fn)(void *context, void *buffer, size_t capacity, size_t *count);

/* Takes up to `size` bytes and stores their count. Returns CHN_OK (with at least one byte), CHN_AGAIN if
 * there is no room yet, or a negative status. */
typedef chn_status (*chn_write_fn)(void *context, const void *data, size_t size, size_t *count);

/* Tells that the library is done with something it borrowed. Called once, from any thread, and even if the
 * call that took it fails. */
typedef void (*chn_release_fn)(void *context);

/* A status's constant as text, such as "CHN_ERR_TIMEOUT". */
const char *chn_status_name(chn_status status);

#ifdef __cplusplus
}
#endif
#endif
