/* Running queries and pulling their results. */
#ifndef CHNATIVE_RESULT_H
#define CHNATIVE_RESULT_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sends a query, without waiting for its answer: the server's errors come from the result. A connection runs
 * one operation at a time, and gives CHN_ERR_BUSY until that has ended or been freed. A result whose last row
 * the same thread has read counts as ended, and keeps its other events. */
chn_status chn_conn_query(chn_conn *conn, const char *sql, chn_result **result, chn_error **error);
chn_status chn_conn_start_query(chn_conn *conn, const chn_query *query, chn_cancel *cancel,
                                chn_result **result, chn_error **error);

/* Runs a statement to its end, and drops any rows. */
chn_status chn_conn_execute(chn_conn *conn, const char *sql, chn_error **error);
chn_status chn_conn_execute_query(chn_conn *conn, const chn_query *query, chn_cancel *cancel,
                                  chn_error **error);

/* Kinds of event, and bits of a mask. The first six carry a block. */
typedef int32_t chn_event;
enum {
    CHN_EVENT_HEADER = 1, /* the columns, with no rows; once, before any data */
    CHN_EVENT_DATA = 2,   /* at least one row */
    CHN_EVENT_TOTALS = 4,
    CHN_EVENT_EXTREMES = 8,
    CHN_EVENT_LOG = 16,
    CHN_EVENT_PROFILE_EVENTS = 32,
    CHN_EVENT_PROGRESS = 64,         /* see chn_result_number */
    CHN_EVENT_PROFILE_INFO = 128,    /* see chn_result_number */
    CHN_EVENT_COLUMN_DEFAULTS = 256, /* see chn_result_text */
    CHN_EVENT_TIME_ZONE = 512,       /* see chn_result_text */
    CHN_EVENT_WRITABLE = 1024,       /* an insert can take more; comes whatever the mask */
    CHN_EVENT_ALL = 2047,

    /* These carry a block too, and come only to a mask that names them. */
    CHN_EVENT_RETURNED_HEADER = 2048, /* the columns of the rows that an insert's RETURNING clause gives */
    CHN_EVENT_PART_UUIDS = 4096,      /* uuid UUID: the parts that a secondary query will read */
    CHN_EVENT_TASK = 8192             /* see chn_result_answer */
};

/* Gives the next event whose kind is in `mask`; others are dropped. `*block` is the caller's, or NULL.
 * Returns CHN_DONE once the server has confirmed the end. A result that was cut short is an error, and every
 * later call repeats it. */
chn_status chn_result_next(chn_result *result, int32_t mask, chn_event *event, chn_block **block,
                           chn_error **error);

/* chn_result_next for CHN_EVENT_DATA alone. */
chn_status chn_result_next_block(chn_result *result, chn_block **block, chn_error **error);

/* The header, waiting for it if need be. CHN_DONE for a statement that ends without one. */
chn_status chn_result_header(chn_result *result, chn_block **header, chn_error **error);

enum {
    /* Progress, as totals so far. */
    CHN_RESULT_READ_ROWS = 1,
    CHN_RESULT_READ_BYTES = 2,
    CHN_RESULT_TOTAL_ROWS_TO_READ = 3,
    CHN_RESULT_TOTAL_BYTES_TO_READ = 4,
    CHN_RESULT_WRITTEN_ROWS = 5,
    CHN_RESULT_WRITTEN_BYTES = 6,
    CHN_RESULT_ELAPSED_NS = 7,
    /* Profile information, near the end. */
    CHN_RESULT_ROWS = 8,
    CHN_RESULT_BLOCKS = 9,
    CHN_RESULT_BYTES = 10,
    CHN_RESULT_APPLIED_LIMIT = 11,
    CHN_RESULT_ROWS_BEFORE_LIMIT = 12,
    CHN_RESULT_APPLIED_AGGREGATION = 13,
    CHN_RESULT_ROWS_BEFORE_AGGREGATION = 14,
    /* The query's peak, in bytes. Over HTTP alone: the native protocol has it in its profile events. */
    CHN_RESULT_MEMORY_USAGE = 15,
    /* Once it has succeeded: the rows of its blocks or its VALUES. For any other statement, such as INSERT
     * ... SELECT, it is the written rows, among which the server counts those of materialized views. */
    CHN_RESULT_INSERTED_ROWS = 16,
    /* Of the last CHN_EVENT_TASK. */
    CHN_RESULT_TASK = 17,       /* a CHN_TASK_ constant */
    CHN_RESULT_TASK_ORDER = 18, /* in which parts are read: 0 for any, 1 forwards, 2 backwards */
    CHN_RESULT_TASK_MARKS = 19  /* how many marks the server would like in one answer */
};

/* One of the numbers above, as of the last call that advanced the result; 0 until the server has sent it. */
uint64_t chn_result_number(const chn_result *result, int32_t which);

enum {
    CHN_RESULT_QUERY_ID = 101,
    CHN_RESULT_TIME_ZONE = 102,       /* for columns that name none: session_timezone, else the server's */
    CHN_RESULT_COLUMN_DEFAULTS = 103, /* an insert's table, in the server's "columns format" */
    CHN_RESULT_TASK_STREAM = 104      /* which of the query's reads the last CHN_EVENT_TASK is for */
};

/* One of the texts above, valid until the next call that advances the result. */
const char *chn_result_text(const chn_result *result, int32_t which, size_t *size);

enum {
    CHN_TASK_FILE = 1,  /* which file shall it read next? */
    CHN_TASK_PARTS = 2, /* these are its parts: which of them may it be given? */
    CHN_TASK_RANGES = 3 /* which marks shall it read next? */
};

/* For the initiator of a distributed read, whose server asks it for work. Each CHN_EVENT_TASK needs one
 * answer before the result can go on: a block with the columns of the event's, or NULL for "no more". Without
 * that event in the mask, such a query fails. */
chn_status chn_result_answer(chn_result *result, const chn_block *block, chn_error **error);

/* Freeing a result before its end cancels the query; the connection catches up at its next operation. */
void chn_result_free(chn_result *result);

#ifdef __cplusplus
}
#endif
#endif
