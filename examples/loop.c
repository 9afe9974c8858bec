/* Runs a query on each of many connections at once, on one thread. */
#include <chnative/chnative.h>
#include <stdio.h>
#include <stdlib.h>

struct task {
    chn_conn *conn;
    chn_result *result;
};

/* Returns how many rows have come. */
static size_t step(chn_loop *loop, struct task *task, chn_error **error) {
    size_t rows = 0;
    chn_block *block = NULL;
    chn_status status;
    while ((status = chn_result_next_block(task->result, &block, error)) == CHN_OK) {
        rows += chn_block_rows(block);
        chn_block_free(block);
    }
    if (status == CHN_AGAIN) chn_loop_watch(loop, task->conn, task, error);
    return rows;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2; /* a URL, and perhaps a number of connections */
    const size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 10;
    struct task *tasks = calloc(count, sizeof *tasks);
    if (!tasks) return 1;
    chn_error *error = NULL;
    chn_options *options = NULL;
    chn_loop *loop = NULL;
    size_t rows = 0;

    if (chn_options_new(argv[1], &options, &error) == CHN_OK) chn_loop_new(&loop, &error);
    for (size_t i = 0; i < count && !error; i++) {
        if (chn_conn_new(options, &tasks[i].conn, &error) != CHN_OK) break;
        chn_conn_set_wait(tasks[i].conn, 0);
        if (chn_conn_query(tasks[i].conn, "SELECT 1", &tasks[i].result, &error) != CHN_OK) break;
        rows += step(loop, &tasks[i], &error);
    }
    void *ready = NULL;
    while (!error && chn_loop_next(loop, CHN_WAIT_FOREVER, &ready, &error) == CHN_OK) { /* then CHN_DONE */
        rows += step(loop, ready, &error);
    }

    const int failed = error != NULL;
    if (failed) fprintf(stderr, "%s\n", chn_error_message(error));
    if (!failed) printf("%zu rows\n", rows);
    for (size_t i = 0; i < count; i++) {
        chn_result_free(tasks[i].result);
        chn_conn_free(tasks[i].conn);
    }
    free(tasks);
    chn_loop_free(loop);
    chn_options_free(options);
    chn_error_free(error);
    return failed;
}
