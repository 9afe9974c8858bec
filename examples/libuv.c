/* Drives a connection from the program's own libuv loop. */
#define _GNU_SOURCE
#include <chnative/chnative.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

struct task {
    chn_conn *conn;
    chn_result *result;
    chn_error *error;
    chn_status status;
    size_t rows;

    uv_timer_t timer;
    uv_poll_t *poll; /* libuv cannot change a handle's descriptor, so each gets its own */
    uint64_t serial;
};

static void step(struct task *task);

static void on_timer(uv_timer_t *timer) {
    step(timer->data);
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status; /* the next step finds the cause of an error */
    (void)events;
    step(poll->data);
}

static void on_closed(uv_handle_t *handle) {
    free(handle);
}

static void unwatch(struct task *task) {
    if (task->poll) uv_close((uv_handle_t *)task->poll, on_closed);
    task->poll = NULL;
}

static void watch(struct task *task) {
    int32_t fd, wants;
    int64_t timeout_ms;
    const uint64_t serial = chn_conn_watch(task->conn, &fd, &wants, &timeout_ms);
    if (serial != task->serial) unwatch(task);
    task->serial = serial;
    if (fd >= 0 && !task->poll) {
        task->poll = malloc(sizeof *task->poll);
        if (!task->poll || uv_poll_init(task->timer.loop, task->poll, fd) != 0) abort();
        task->poll->data = task;
    }
    const int events = (wants & CHN_WANT_READ ? UV_READABLE : 0) | (wants & CHN_WANT_WRITE ? UV_WRITABLE : 0);
    if (task->poll) uv_poll_start(task->poll, events, on_ready);
    uv_timer_stop(&task->timer);
    uv_update_time(task->timer.loop);
    if (timeout_ms >= 0) uv_timer_start(&task->timer, on_timer, (uint64_t)timeout_ms, 0);
}

static void step(struct task *task) {
    chn_block *block = NULL;
    while ((task->status = chn_result_next_block(task->result, &block, &task->error)) == CHN_OK) {
        task->rows += chn_block_rows(block);
        chn_block_free(block);
    }
    if (task->status == CHN_AGAIN) {
        watch(task);
    } else {
        unwatch(task);
        uv_close((uv_handle_t *)&task->timer, NULL);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2; /* a URL */
    const char *sql = "SELECT number FROM system.numbers LIMIT 1000000";
    struct task task = {0};
    chn_options *options = NULL;
    uv_loop_t loop;
    if (uv_loop_init(&loop) != 0) return 1;

    if (chn_options_new(argv[1], &options, &task.error) == CHN_OK)
        chn_conn_new(options, &task.conn, &task.error);
    chn_conn_set_wait(task.conn, 0);
    if (task.conn && chn_conn_query(task.conn, sql, &task.result, &task.error) == CHN_OK) {
        uv_timer_init(&loop, &task.timer);
        task.timer.data = &task;
        step(&task);
        uv_run(&loop, UV_RUN_DEFAULT);
    }

    if (task.status == CHN_DONE) printf("%zu rows\n", task.rows);
    if (task.error) fprintf(stderr, "%s\n", chn_error_message(task.error));
    uv_loop_close(&loop);
    chn_error_free(task.error);
    chn_result_free(task.result);
    chn_conn_free(task.conn);
    chn_options_free(options);
    return task.status != CHN_DONE;
}
