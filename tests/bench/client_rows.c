/* The workloads that go cell by cell. Their rows are those of GENERATED in workloads.py. */
#include "client.h"

#include <stdio.h>

enum { BLOCK_ROWS = 50000, SMALL_INSERT_ROWS = 10 };

uint64_t cell_sum(const chn_block *block) {
    const chn_column *columns[5];
    for (size_t i = 0; i < 5; i++) columns[i] = chn_block_column(block, i);
    uint64_t sum = 0;
    for (size_t row = 0, rows = chn_block_rows(block); row < rows; row++) {
        uint64_t id = 0, time = 0;
        const char *text = NULL;
        size_t country = 0, url = 0;
        double score = 0;
        check(chn_cell_uint(columns[0], row, &id, &error));
        check(chn_cell_uint(columns[1], row, &time, &error));
        check(chn_cell_text(columns[2], row, &text, &country, &error));
        check(chn_cell_text(columns[3], row, &text, &url, &error));
        check(chn_cell_double(columns[4], row, &score, &error));
        sum += id + time + country + url + (uint64_t)score;
    }
    return sum;
}

static char names[BLOCK_ROWS][16];

static void put_hard_row(chn_builder *builder, size_t number) {
    for (int column = 0; column < 2; column++) {
        check(number % 2 ? chn_builder_put_uint(builder, number, &error)
                         : chn_builder_put_text(builder, names[number], CHN_CSTR, &error));
    }
    check(chn_builder_open(builder, &error));
    check(chn_builder_path(builder, "a", 1, &error));
    check(chn_builder_put_int(builder, (int64_t)number, &error));
    check(chn_builder_path(builder, "b.c", 3, &error));
    check(chn_builder_put_text(builder, names[number], CHN_CSTR, &error));
    check(chn_builder_close(builder, &error));
}

static void put_event(chn_builder *builder, size_t number) {
    check(chn_builder_put_uint(builder, number, &error));
    check(chn_builder_put_text(builder, names[number], CHN_CSTR, &error));
    check(chn_builder_put_double(builder, (double)number / 8, &error));
    check(chn_builder_open(builder, &error));
    check(chn_builder_put_uint(builder, number % 7, &error));
    check(chn_builder_put_uint(builder, 3, &error));
    check(chn_builder_close(builder, &error));
}

static uint64_t insert(chn_conn *conn, const char *table, size_t blocks, size_t rows,
                       void (*put_row)(chn_builder *, size_t)) {
    chn_insert *running = NULL;
    chn_block *block = NULL;
    chn_builder *builder = NULL;
    check(chn_conn_insert(conn, table, NULL, 0, &running, &error));
    check(chn_result_header(chn_insert_result(running), &block, &error));
    check(chn_builder_new(block, &builder, &error));
    chn_block_free(block);
    for (size_t left = blocks; left; left--) {
        for (size_t number = 0; number < rows; number++) {
            put_row(builder, number);
            check(chn_builder_end_row(builder, &error));
        }
        check(chn_builder_finish(builder, &block, &error));
        check(chn_insert_write(running, block, &error));
        chn_block_free(block);
    }
    check(chn_insert_finish(running, &error));
    chn_builder_free(builder);
    chn_insert_free(running);
    return blocks * rows;
}

uint64_t insert_hard_types(chn_conn *conn) {
    for (int i = 0; i < BLOCK_ROWS; i++) snprintf(names[i], sizeof *names, "n%d", i);
    return insert(conn, "hard_sink", job_number("BENCH_COUNT"), BLOCK_ROWS, put_hard_row);
}

uint64_t insert_small(chn_conn *conn) {
    for (int i = 0; i < SMALL_INSERT_ROWS; i++) snprintf(names[i], sizeof *names, "event-%d", i);
    uint64_t rows = 0;
    for (size_t left = job_number("BENCH_COUNT"); left; left--)
        rows += insert(conn, "events_sink", 1, SMALL_INSERT_ROWS, put_event);
    return rows;
}
