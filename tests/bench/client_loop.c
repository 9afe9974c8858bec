/* Many connections on one chn_loop. */
#include "client.h"

#include <err.h>
#include <stdlib.h>

struct session {
    chn_conn *conn;
    chn_result *result;
    size_t queries_left;
};

static chn_loop *loop;
static const char *sql;
static uint64_t sum;

static void advance(struct session *session) {
    while (session->queries_left) {
        chn_block *block = NULL;
        chn_status status = session->result ? chn_result_next_block(session->result, &block, &error)
                                            : chn_conn_query(session->conn, sql, &session->result, &error);
        if (check(status) == CHN_AGAIN) {
            check(chn_loop_watch(loop, session->conn, session, &error));
            return;
        }
        if (block) sum += block_sum(block);
        chn_block_free(block);
        if (status == CHN_DONE) {
            chn_result_free(session->result);
            session->result = NULL;
            session->queries_left--;
        }
    }
}

static void run_until_idle(void) {
    void *tag = NULL;
    while (check(chn_loop_next(loop, CHN_WAIT_FOREVER, &tag, &error)) == CHN_OK) advance(tag);
}

uint64_t query_on_loop(int all_at_once) {
    size_t count = job_number("BENCH_CONNECTIONS");
    struct session *sessions = calloc(count, sizeof *sessions);
    if (!sessions) err(1, "sessions");
    chn_options *options = NULL;
    sql = job_text("BENCH_SQL");
    check(chn_options_new(job_text("BENCH_URL"), &options, &error));
    check(chn_loop_new(&loop, &error));
    for (size_t i = 0; i < count; i++) {
        check(chn_conn_new(options, &sessions[i].conn, &error));
        chn_conn_set_wait(sessions[i].conn, 0);
        sessions[i].queries_left = job_number("BENCH_COUNT");
        advance(&sessions[i]);
        if (!all_at_once) run_until_idle();
    }
    run_until_idle();
    for (size_t i = 0; i < count; i++) chn_conn_free(sessions[i].conn);
    chn_loop_free(loop);
    chn_options_free(options);
    free(sessions);
    return sum;
}
