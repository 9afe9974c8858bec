/* Our contender, on the public API of the shared library. docs/benchmarks.md has the contract. */
#ifndef BENCH_CLIENT_H
#define BENCH_CLIENT_H

#include <chnative/chnative.h>

extern chn_error *error;

_Noreturn void stop(const char *message);

/* Ends the program on a failure. */
static inline chn_status check(chn_status status) {
    if (status < 0) stop(chn_error_message(error));
    return status;
}

const char *job_text(const char *variable);
size_t job_number(const char *variable);

/* Adds up every number, and the length of every string. */
uint64_t block_sum(const chn_block *block);
/* The same for five columns of `mixed`, through the cell getters. */
uint64_t cell_sum(const chn_block *block);

/* Each returns the number of rows that it sent. */
uint64_t insert_arrays(chn_conn *conn);
uint64_t insert_rows(chn_conn *conn);
uint64_t insert_hard_types(chn_conn *conn);
uint64_t insert_small(chn_conn *conn);

/* Runs the queries on each of many connections: on all at once, or on one after another. */
uint64_t query_on_loop(int all_at_once);

#endif
