/* Queries: SQL with its parameters, settings and external data. One query can be run many times. */
#ifndef CHNATIVE_QUERY_H
#define CHNATIVE_QUERY_H

#include <chnative/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The SQL is sent untouched, but for the VALUES that an insert may leave out. */
chn_status chn_query_new(const char *sql, size_t size, chn_query **query, chn_error **error);

/* An INSERT into a table, whose names are quoted here. `database` is NULL for the connection's. With no
 * columns, it takes all of the table's. `column_sizes` is NULL if the names are NUL-terminated. */
chn_status chn_query_new_insert(const char *database, const char *table, const char *const *columns,
                                const size_t *column_sizes, size_t count, chn_query **query,
                                chn_error **error);

/* Sets a query option, such as `query_id`, or with `setting.NAME` a server setting. */
chn_status chn_query_set(chn_query *query, const char *name, const char *value, size_t size,
                         chn_error **error);

typedef int32_t chn_param_kind;
enum {
    CHN_PARAM_STRING = 1,     /* any bytes, for a String; also a number's or a date's plain text */
    CHN_PARAM_NULL = 2,       /* the value is ignored */
    CHN_PARAM_IDENTIFIER = 3, /* a name, unquoted */
    CHN_PARAM_TEXT = 4        /* ready-made text, such as the literal of an Array, Tuple or Map */
};

/* Gives the placeholder `{name:Type}` a value. The library does all escaping. */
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

#ifdef __cplusplus
}
#endif
#endif
