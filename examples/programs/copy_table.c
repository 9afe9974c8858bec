/* Copies a table of any schema from one server to another, a block at a time.
 *
 *   copy_table SOURCE_URL TARGET_URL TABLE
 *
 * Each URL names its database. The target table is made like the source unless it exists, and the rows are
 * appended. The target computes MATERIALIZED columns afresh. After a failure, it may hold some of the rows.
 */
#define _GNU_SOURCE
#include <chnative/chnative.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 40 };

static chn_error *error;

static void stop(const char *message) {
    fprintf(stderr, "%scopy_table: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", message);
    exit(1);
}

static chn_status check(chn_status status) {
    if (status < 0) stop(chn_error_message(error));
    return status;
}

/* Runs `statement` with the table's name after it. */
static chn_result *query_table(chn_conn *conn, const char *statement, const char *table) {
    const size_t start = strlen(statement);
    const size_t room = chn_quote(CHN_QUOTE_IDENTIFIER, table, CHN_CSTR, NULL, 0) + 1;
    char *sql = malloc(start + room);
    if (!sql) stop("out of memory");
    memcpy(sql, statement, start);
    chn_quote(CHN_QUOTE_IDENTIFIER, table, CHN_CSTR, sql + start, room);
    chn_result *result = NULL;
    check(chn_conn_query(conn, sql, &result, &error));
    free(sql);
    return result;
}

/* What follows "CREATE TABLE database." */
static const char *after_database(const char *create) {
    static const char opening[] = "CREATE TABLE ";
    if (strncmp(create, opening, strlen(opening)) != 0) stop("the source is not a table");
    int quoted = 0;
    for (const char *next = create + strlen(opening); *next != '\0'; next++) {
        if (*next == '.' && !quoted) return next + 1;
        if (*next == '`') quoted = !quoted;
        if (*next == '\\' && next[1] != '\0') next++;
    }
    stop("the source's definition names no database");
    return NULL;
}

static void create_like(chn_conn *source, chn_conn *target, const char *table) {
    chn_result *result = query_table(source, "SHOW CREATE TABLE ", table);
    chn_block *block = NULL;
    const uint64_t *offsets = NULL;
    const char *bytes = NULL;
    check(chn_result_next_block(result, &block, &error));
    check(chn_column_strings(chn_block_column(block, 0), &offsets, &bytes, &error));
    char *definition = strndup(bytes, offsets[1]);
    char *sql = NULL;
    if (!definition || asprintf(&sql, "CREATE TABLE IF NOT EXISTS %s", after_database(definition)) < 0) {
        stop("out of memory");
    }
    check(chn_conn_execute(target, sql, &error));
    free(sql);
    free(definition);
    chn_block_free(block);
    chn_result_free(result);
}

static uint64_t take_count(chn_result *result) {
    uint64_t count = 0;
    for (chn_block *block = NULL; check(chn_result_next_block(result, &block, &error)) == CHN_OK;) {
        const void *values = NULL;
        check(chn_column_values(chn_block_column(block, 0), sizeof count, &values, &error));
        count = *(const uint64_t *)values;
        chn_block_free(block);
    }
    chn_result_free(result);
    return count;
}

static void draw_bar(uint64_t copied, uint64_t total) {
    if (!isatty(STDERR_FILENO)) return;
    const double share = copied >= total ? 1 : (double)copied / (double)total;
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', (size_t)(share * BAR_WIDTH));
    fprintf(stderr, "\r[%-*s] %3.0f%%  %" PRIu64 " rows", BAR_WIDTH, bar, 100 * share, copied);
}

/* Two equal blocks of the source are both data. Newer servers have a setting that outranks the old one. */
static void keep_equal_blocks(chn_conn *target, chn_query *query) {
    const char *sql = "SELECT count() FROM system.settings WHERE name = 'deduplicate_insert'";
    chn_result *result = NULL;
    check(chn_conn_query(target, sql, &result, &error));
    if (take_count(result) != 0) {
        check(chn_query_set(query, "setting.deduplicate_insert", "disable", CHN_CSTR, &error));
    }
    check(chn_query_set(query, "setting.insert_deduplicate", "0", CHN_CSTR, &error));
}

static uint64_t copy_rows(chn_conn *source, chn_conn *target, const char *table) {
    /* The server's progress has a total too, but it comes late, and not from every engine. */
    const uint64_t total = take_count(query_table(source, "SELECT count() FROM ", table));
    chn_query *query = NULL;
    chn_insert *insert = NULL;
    check(chn_query_new_insert("", table, NULL, NULL, 0, &query, &error));
    keep_equal_blocks(target, query);
    check(chn_conn_start_insert(target, query, NULL, &insert, &error));

    chn_result *result = query_table(source, "SELECT * FROM ", table);
    for (chn_block *block = NULL; check(chn_result_next_block(result, &block, &error)) == CHN_OK;) {
        check(chn_insert_write(insert, block, &error));
        chn_block_free(block);
        draw_bar(chn_insert_rows(insert), total);
    }
    check(chn_insert_finish(insert, &error));

    const uint64_t copied = chn_insert_rows(insert);
    draw_bar(copied, copied);
    if (isatty(STDERR_FILENO)) fputc('\n', stderr);
    chn_result_free(result);
    chn_insert_free(insert);
    chn_query_free(query);
    return copied;
}

int main(int argc, char **argv) {
    if (argc != 4) stop("usage: copy_table SOURCE_URL TARGET_URL TABLE");
    chn_conn *source = NULL;
    chn_conn *target = NULL;
    check(chn_connect(argv[1], &source, &error));
    check(chn_connect(argv[2], &target, &error));
    create_like(source, target, argv[3]);
    printf("%" PRIu64 " rows copied\n", copy_rows(source, target, argv[3]));
    chn_conn_free(source);
    chn_conn_free(target);
    return 0;
}
