/* Drives several connections from one edge-triggered epoll set. */
#define _POSIX_C_SOURCE 200809L
#include <chnative/chnative.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum { TASKS = 4 };

struct task {
    chn_conn *conn;
    chn_result *result; /* NULL once it has ended */
    uint64_t serial;    /* of the descriptor that is in the set; 0 for none */
    int32_t fd;
    int64_t due; /* when to step it even without an event */
};

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void unwatch(int set, struct task *task) {
    if (task->serial != 0) epoll_ctl(set, EPOLL_CTL_DEL, task->fd, NULL);
    task->serial = 0;
}

static void watch(int set, struct task *task) {
    int32_t fd;
    int64_t timeout_ms;
    const uint64_t serial = chn_conn_watch(task->conn, &fd, NULL, &timeout_ms);
    /* A timeout of 0 says that the descriptor has not been drained, so no edge may come. */
    task->due = timeout_ms < 0 ? INT64_MAX : now_ms() + timeout_ms;
    if (serial == task->serial) return;
    unwatch(set, task);
    struct epoll_event event = {EPOLLIN | EPOLLOUT | EPOLLET, {.ptr = task}};
    if (fd >= 0 && epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) == 0) task->serial = serial;
    task->fd = fd;
}

/* Returns how many rows have come. */
static size_t step(int set, struct task *task, chn_error **error) {
    size_t rows = 0;
    chn_block *block = NULL;
    chn_status status;
    while ((status = chn_result_next_block(task->result, &block, error)) == CHN_OK) {
        rows += chn_block_rows(block);
        chn_block_free(block);
    }
    if (status == CHN_AGAIN) {
        watch(set, task);
    } else {
        unwatch(set, task);
        chn_result_free(task->result);
        task->result = NULL;
    }
    return rows;
}

/* Waits for events or the first deadline. Returns 0 if all tasks have ended. */
static int wait_for_any(int set, struct task *tasks) {
    int running = 0;
    int64_t timeout_ms = INT32_MAX;
    for (int i = 0; i < TASKS; i++) {
        if (!tasks[i].result) continue;
        const int64_t left = tasks[i].due - now_ms();
        if (left < timeout_ms) timeout_ms = left < 0 ? 0 : left;
        running++;
    }
    if (running == 0) return 0;
    struct epoll_event events[TASKS];
    const int count = epoll_wait(set, events, TASKS, (int)timeout_ms);
    for (int i = 0; i < count; i++) ((struct task *)events[i].data.ptr)->due = 0;
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2; /* a URL */
    const int set = epoll_create1(EPOLL_CLOEXEC);
    if (set < 0) return 1;
    chn_error *error = NULL;
    chn_options *options = NULL;
    struct task tasks[TASKS] = {{0}};
    size_t rows = 0;

    chn_options_new(argv[1], &options, &error);
    for (int i = 0; i < TASKS && !error; i++) {
        if (chn_conn_new(options, &tasks[i].conn, &error) != CHN_OK) break;
        chn_conn_set_wait(tasks[i].conn, 0);
        chn_conn_query(tasks[i].conn, "SELECT number FROM system.numbers LIMIT 1000000", &tasks[i].result,
                       &error);
    }
    while (!error && wait_for_any(set, tasks)) {
        for (int i = 0; i < TASKS; i++) {
            if (tasks[i].result && tasks[i].due <= now_ms()) rows += step(set, &tasks[i], &error);
        }
    }

    const int failed = error != NULL;
    if (failed) fprintf(stderr, "%s\n", chn_error_message(error));
    if (!failed) printf("%zu rows\n", rows);
    close(set);
    for (int i = 0; i < TASKS; i++) {
        chn_result_free(tasks[i].result);
        chn_conn_free(tasks[i].conn);
    }
    chn_options_free(options);
    chn_error_free(error);
    return failed;
}
