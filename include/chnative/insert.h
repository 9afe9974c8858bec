/* Inserting blocks. */
#ifndef CHNATIVE_INSERT_H
#define CHNATIVE_INSERT_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts an insert into `table` or `database.table`. With no columns, it takes all of the table's;
 * otherwise the rest get their defaults. */
chn_status chn_conn_insert(chn_conn *conn, const char *table, const char *const *columns, size_t count,
                           chn_insert **insert, chn_error **error);

/* Starts an insert from chn_query_new_insert, or from SQL that has no data of its own. `INSERT INTO t`
 * may leave out VALUES. */
chn_status chn_conn_start_insert(chn_conn *conn, const chn_query *query, chn_cancel *cancel,
                                 chn_insert **insert, chn_error **error);

/* The insert's side of the conversation, which belongs to the insert and is not to be freed. Its header is
 * the schema that blocks must match, and chn_builder_new takes that. */
chn_result *chn_insert_result(chn_insert *insert);

/* Sends a block, and drops the events that arrive meanwhile, but for returned rows. The block must have the
 * schema's names, in any order. Columns of other types are converted as rows would be. A block that does not
 * fit is refused, and the insert can go on. The insert keeps its own reference. CHN_AGAIN means that the
 * block was not taken. */
chn_status chn_insert_write(chn_insert *insert, const chn_block *block, chn_error **error);

/* Ends the rows, and waits for the server to confirm them. Nothing else completes an insert. */
chn_status chn_insert_finish(chn_insert *insert, chn_error **error);

/* chn_insert_finish for an INSERT ... RETURNING. It gives what that returned as a result of its own, which
 * has all of it in memory and needs no connection. To take the rows as they come, use chn_insert_offer. */
chn_status chn_insert_returned(chn_insert *insert, chn_result **result, chn_error **error);

/* For callers that want the events: after CHN_EVENT_WRITABLE, queues a block, or with NULL the end, and
 * returns at once. chn_result_next sends it, and gives CHN_DONE when the server has confirmed the end. */
chn_status chn_insert_offer(chn_insert *insert, const chn_block *block, chn_error **error);

/* The rows that the insert has taken so far. The server's progress does not count them. */
uint64_t chn_insert_rows(const chn_insert *insert);

/* Aborts an unfinished insert. Once it has sent rows, that closes the connection, and they may have been
 * stored. */
void chn_insert_free(chn_insert *insert);

#ifdef __cplusplus
}
#endif
#endif
