#include "client.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

chn_error *error;

static size_t largest_block;

_Noreturn void stop(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

const char *job_text(const char *variable) {
    const char *text = getenv(variable);
    if (!text) stop("this program is run by `tools/dev bench`");
    return text;
}

size_t job_number(const char *variable) {
    return strtoull(job_text(variable), NULL, 10);
}

static uint64_t integer_sum(const chn_column *column, size_t rows) {
    const void *values = NULL;
    size_t width = chn_column_width(column);
    check(chn_column_values(column, width, &values, &error));
    uint64_t sum = 0;
    if (width == 8)
        for (size_t i = 0; i < rows; i++) sum += ((const uint64_t *)values)[i];
    else if (width == 4)
        for (size_t i = 0; i < rows; i++) sum += ((const uint32_t *)values)[i];
    else if (width == 1)
        for (size_t i = 0; i < rows; i++) sum += ((const uint8_t *)values)[i];
    else
        stop("no workload has integers of this width");
    return sum;
}

static const uint64_t *string_offsets(const chn_column *column) {
    const uint64_t *offsets = NULL;
    const char *bytes = NULL;
    check(chn_column_strings(column, &offsets, &bytes, &error));
    return offsets;
}

static uint64_t length_sum(const chn_column *column, size_t rows) {
    const uint64_t *offsets = string_offsets(column);
    uint64_t sum = 0;
    for (size_t i = 0; i < rows; i++) sum += offsets[i + 1] - offsets[i];
    return sum;
}

static uint64_t nullable_float_sum(const chn_column *column, size_t rows) {
    const uint8_t *nulls = NULL;
    const void *values = NULL;
    check(chn_column_nulls(column, &nulls, &error));
    check(chn_column_values(chn_column_child(column, 0), sizeof(double), &values, &error));
    uint64_t sum = 0;
    for (size_t i = 0; i < rows; i++) sum += (uint64_t)(int64_t)((const double *)values)[i] * (nulls[i] == 0);
    return sum;
}

static uint64_t dictionary_length_sum(const chn_column *column, size_t rows) {
    const uint64_t *offsets = string_offsets(chn_column_child(column, 0));
    const void *data = NULL;
    check(chn_column_indexes(column, sizeof(uint8_t), &data, &error));
    const uint8_t *indexes = data;
    uint64_t sum = 0;
    for (size_t i = 0; i < rows; i++) sum += offsets[indexes[i] + 1] - offsets[indexes[i]];
    return sum;
}

static uint64_t column_sum(const chn_column *column) {
    size_t rows = chn_column_rows(column);
    switch (chn_column_layout(column)) {
    case CHN_LAYOUT_FIXED: return integer_sum(column, rows);
    case CHN_LAYOUT_STRING: return length_sum(column, rows);
    case CHN_LAYOUT_NULLABLE: return nullable_float_sum(column, rows);
    case CHN_LAYOUT_DICTIONARY: return dictionary_length_sum(column, rows);
    default: break;
    }
    uint64_t sum = 0;
    for (size_t i = 0, count = chn_column_child_count(column); i < count; i++)
        sum += column_sum(chn_column_child(column, i));
    return sum;
}

uint64_t block_sum(const chn_block *block) {
    uint64_t sum = 0;
    for (size_t i = 0, count = chn_block_column_count(block); i < count; i++)
        sum += column_sum(chn_block_column(block, i));
    return sum;
}

static uint64_t query(chn_conn *conn) {
    const char *sql = job_text("BENCH_SQL");
    const int by_cells = strcmp(job_text("BENCH_WORKLOAD"), "cells") == 0;
    uint64_t sum = 0;
    for (size_t left = job_number("BENCH_COUNT"); left; left--) {
        chn_result *result = NULL;
        chn_block *block = NULL;
        check(chn_conn_query(conn, sql, &result, &error));
        while (check(chn_result_next_block(result, &block, &error)) == CHN_OK) {
            size_t bytes = chn_block_bytes(block);
            if (bytes > largest_block) largest_block = bytes;
            sum += by_cells ? cell_sum(block) : block_sum(block);
            chn_block_free(block);
        }
        chn_result_free(result);
    }
    return sum;
}

static uint64_t run(const char *workload) {
    if (strcmp(workload, "loop") == 0) return query_on_loop(1);
    if (strcmp(workload, "idle") == 0) return query_on_loop(0);
    uint64_t (*work)(chn_conn *) = query;
    if (strcmp(workload, "insert") == 0) work = insert_arrays;
    if (strcmp(workload, "rows") == 0) work = insert_rows;
    if (strcmp(workload, "hard_insert") == 0) work = insert_hard_types;
    if (strcmp(workload, "small_inserts") == 0) work = insert_small;
    chn_conn *conn = NULL;
    check(chn_connect(job_text("BENCH_URL"), &conn, &error));
    uint64_t sum = work(conn);
    chn_conn_free(conn);
    return sum;
}

int main(void) {
    uint64_t sum = run(job_text("BENCH_WORKLOAD"));
    printf("%" PRIu64 " %zu\n", sum, largest_block);
    return 0;
}
