/* Queries: SQL with its parameters, settings and external data. One query can be run many times. */
#ifndef CHNATIVE_QUERY_H
#define CHNATIVE_QUERY_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The SQL is sent untouched, but for its parameters and the VALUES that an insert may leave out. */
chn_status chn_query_new(const char *sql, size_t size, chn_query **query, chn_error **error);

/* An INSERT into a table, whose names are quoted here. `database` is empty for the connection's. If it is
 * NULL, `table` may be `database.table`, with either name in backticks or not. With no columns, it takes all
 * of the table's. `column_sizes` is NULL if the names are NUL-terminated. */
chn_status chn_query_new_insert(const char *database, const char *table, const char *const *columns,
                                const size_t *column_sizes, size_t count, chn_query **query,
                                chn_error **error);

/* Sets a query option, such as `query_id`, or with `setting.NAME` a server setting. */
chn_status chn_query_set(chn_query *query, const char *name, const char *value, size_t size,
                         chn_error **error);

/* A builder that takes the value of one parameter: one chn_builder_put_ call, or a whole container. `name` is
 * that of a placeholder {name:Type} or a marker @name; a position from "1" on, for ? and $1; or NULL for the
 * next position. The value is converted, and may be refused, when the query starts. The builder is the
 * query's, is not to be freed, and serves this parameter until the next call. */
chn_builder *chn_query_param(chn_query *query, const char *name);

enum {
    CHN_QUERY_MARKERS = 1,     /* how many markers and placeholders the SQL has */
    CHN_QUERY_TAKES_BLOCKS = 2 /* 1 for an INSERT with no rows, or with one row of markers alone */
};

/* One of the numbers above. chn_conn_start_insert runs a query that takes blocks, with a column for each
 * marker. */
uint64_t chn_query_number(const chn_query *query, int32_t which);

/* The name or position of the parameter that a marker stands for, valid until the next call that changes the
 * query. */
const char *chn_query_marker(const chn_query *query, size_t index, size_t *size);

/* A placeholder's type as the SQL spells it, valid likewise. It is empty for a marker that names none. */
const char *chn_query_marker_type(const chn_query *query, size_t index, size_t *size);

typedef int32_t chn_param_kind;
enum {
    CHN_PARAM_STRING = 1,     /* any bytes, for a String; also a number's or a date's plain text */
    CHN_PARAM_NULL = 2,       /* the value is ignored */
    CHN_PARAM_IDENTIFIER = 3, /* a name, unquoted */
    CHN_PARAM_TEXT = 4        /* ready-made text, such as the literal of an Array, Tuple or Map */
};

/* Gives a parameter its value as text, which is then checked as chn_builder_put_text would check it. */
chn_status chn_query_set_param(chn_query *query, const char *name, chn_param_kind kind, const char *value,
                               size_t size, chn_error **error);

/* Sends a block with the query as a temporary table. Blocks under one name are appended. */
chn_status chn_query_add_table(chn_query *query, const char *name, const chn_block *block, chn_error **error);

/* Sends a one-row block that `__getScalar('name')` reads. */
chn_status chn_query_add_scalar(chn_query *query, const char *name, const chn_block *block,
                                chn_error **error);

void chn_query_free(chn_query *query);

enum { CHN_QUOTE_IDENTIFIER = 1, CHN_QUOTE_STRING = 2 };

/* Quotes any bytes as a name or a string of SQL, for where a parameter cannot stand. Returns the size of the
 * quoted text, and stores it with a NUL if `capacity` is more than that. A smaller buffer is left empty. */
size_t chn_quote(int32_t kind, const char *text, size_t size, char *buffer, size_t capacity);

/* Cuts a script at the semicolons between its statements. The block has a row for each: sql String, and line
 * UInt64, which counts from 1. Rows that follow an INSERT's FORMAT end at an empty line. */
chn_status chn_split_script(const char *script, size_t size, chn_block **statements, chn_error **error);

/* Finds the clauses of a statement that a program like a shell must act on itself. The block has a row for
 * each, with name String and value String. A later release may add names.
 *
 *   format           the name after FORMAT, unless rows follow it
 *   outfile          the path after INTO OUTFILE
 *   outfile_option   one of APPEND, TRUNCATE, AND STDOUT, and COMPRESSION with its method
 *   without_outfile  the statement with that clause taken out
 *   insert_head      of an INSERT that waits for rows, all before its VALUES or FORMAT
 *   returning        of an INSERT ... RETURNING, a SELECT that has the columns of its result
 *   setting.NAME     a value in a SETTINGS clause
 *   set.NAME         a value in a SET
 *   default.NAME     a setting that either of them gives its default */
chn_status chn_find_clauses(const char *sql, size_t size, chn_block **clauses, chn_error **error);

#ifdef __cplusplus
}
#endif
#endif
