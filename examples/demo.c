/* Creates a table, inserts five million rows from plain arrays, and reads an aggregate and every row back. */
#define _POSIX_C_SOURCE 200809L
#include <chnative/chnative.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BLOCK_ROWS = 250000, BLOCKS = 20, CITIES = 4 };

static chn_error *error;

static chn_status check(chn_status status) {
    if (status >= 0) return status;
    fprintf(stderr, "%s\n", chn_error_message(error));
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void report(const char *what, uint64_t rows, double start) {
    double seconds = now() - start;
    printf("%-10s %" PRIu64 " rows in %.2f s: %.1f million rows a second\n", what, rows, seconds,
           (double)rows / seconds / 1e6);
}

/* Returns the sum of the amounts that it sent. */
static uint64_t insert_rows(chn_conn *conn) {
    static const char city_names[] = "LimaOsloSeoulTunis";
    static const uint64_t city_offsets[CITIES + 1] = {0, 4, 8, 13, 18};
    static uint64_t ids[BLOCK_ROWS];
    static uint8_t cities[BLOCK_ROWS];
    static uint32_t amounts[BLOCK_ROWS];
    chn_insert *insert = NULL;
    chn_block *block = NULL;
    chn_builder *builder = NULL;
    uint64_t total = 0;
    double start = now();

    check(chn_conn_insert(conn, "chnative_demo", NULL, 0, &insert, &error));
    check(chn_result_header(chn_insert_result(insert), &block, &error));
    check(chn_builder_new(block, &builder, &error));
    chn_block_free(block);

    for (uint64_t id = 0; id < (uint64_t)BLOCKS * BLOCK_ROWS;) {
        for (size_t row = 0; row < BLOCK_ROWS; row++, id++) {
            ids[row] = id;
            cities[row] = id % CITIES;
            amounts[row] = (uint32_t)(id * 2654435761u % 1000);
            total += amounts[row];
        }
        chn_slot *city = chn_builder_slot(builder, 1), *names = chn_slot_child(city, 0);
        check(chn_slot_set_values(chn_builder_slot(builder, 0), ids, BLOCK_ROWS, 8, NULL, NULL, &error));
        check(chn_slot_set_values(city, cities, BLOCK_ROWS, 1, NULL, NULL, &error));
        check(chn_slot_set_offsets(names, city_offsets, CITIES, NULL, NULL, &error));
        check(chn_slot_set_values(names, city_names, city_offsets[CITIES], 1, NULL, NULL, &error));
        check(chn_slot_set_values(chn_builder_slot(builder, 2), amounts, BLOCK_ROWS, 4, NULL, NULL, &error));
        check(chn_builder_finish(builder, &block, &error));
        check(chn_insert_write(insert, block, &error));
        chn_block_free(block);
    }
    check(chn_insert_finish(insert, &error));
    report("inserted", (uint64_t)BLOCKS * BLOCK_ROWS, start);
    chn_builder_free(builder);
    chn_insert_free(insert);
    return total;
}

static void print_aggregate(chn_conn *conn) {
    const char *sql =
        "SELECT CAST(city AS String), sum(amount) FROM chnative_demo GROUP BY city ORDER BY city";
    chn_result *result = NULL;
    chn_block *block = NULL;
    double start = now();

    check(chn_conn_query(conn, sql, &result, &error));
    while (check(chn_result_next_block(result, &block, &error)) == CHN_OK) {
        const uint64_t *offsets = NULL;
        const char *names = NULL;
        const void *sums = NULL;
        check(chn_column_strings(chn_block_column(block, 0), &offsets, &names, &error));
        check(chn_column_values(chn_block_column(block, 1), sizeof(uint64_t), &sums, &error));
        for (size_t row = 0; row < chn_block_rows(block); row++)
            printf("    %-6.*s %" PRIu64 "\n", (int)(offsets[row + 1] - offsets[row]), names + offsets[row],
                   ((const uint64_t *)sums)[row]);
        chn_block_free(block);
    }
    report("aggregated", chn_result_number(result, CHN_RESULT_READ_ROWS), start);
    chn_result_free(result);
}

/* Returns the sum of the amounts that it read. */
static uint64_t scan_rows(chn_conn *conn) {
    chn_result *result = NULL;
    chn_block *block = NULL;
    uint64_t rows = 0, total = 0;
    double start = now();

    check(chn_conn_query(conn, "SELECT id, city, amount FROM chnative_demo", &result, &error));
    while (check(chn_result_next_block(result, &block, &error)) == CHN_OK) {
        const void *amounts = NULL;
        size_t count = chn_block_rows(block);
        check(chn_column_values(chn_block_column(block, 2), sizeof(uint32_t), &amounts, &error));
        for (size_t row = 0; row < count; row++) total += ((const uint32_t *)amounts)[row];
        rows += count;
        chn_block_free(block);
    }
    report("scanned", rows, start);
    chn_result_free(result);
    return total;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s URL\n", argv[0]);
        return 2;
    }
    /* A temporary table ends with the connection, so the demo leaves nothing on the server. */
    const char *create =
        "CREATE TEMPORARY TABLE chnative_demo (id UInt64, city LowCardinality(String), amount UInt32)";
    chn_conn *conn = NULL;
    check(chn_connect(argv[1], &conn, &error));
    check(chn_conn_execute(conn, create, &error));
    uint64_t sent = insert_rows(conn);
    print_aggregate(conn);
    uint64_t received = scan_rows(conn);
    chn_conn_free(conn);
    printf("sum of the amounts: %" PRIu64 " sent, %" PRIu64 " read back\n", sent, received);
    return sent != received;
}
