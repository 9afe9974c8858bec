/* Drives one connection from poll(). No call into the library blocks, not even to look a name up. */
#include <chnative/chnative.h>
#include <poll.h>
#include <stdio.h>

static void wait_for(const chn_conn *conn) {
    int32_t fd, wants;
    int64_t timeout_ms;
    chn_conn_watch(conn, &fd, &wants, &timeout_ms);
    struct pollfd entry = {fd, 0, 0};
    if (wants & CHN_WANT_READ) entry.events |= POLLIN;
    if (wants & CHN_WANT_WRITE) entry.events |= POLLOUT;
    poll(&entry, 1, (int)timeout_ms); /* waking early, as after a signal, does no harm */
}

int main(int argc, char **argv) {
    if (argc != 2) return 2; /* a URL */
    chn_error *error = NULL;
    chn_options *options = NULL;
    chn_conn *conn = NULL;
    chn_result *result = NULL;
    size_t rows = 0;

    chn_status status = chn_options_new(argv[1], &options, &error);
    if (status == CHN_OK) status = chn_conn_new(options, &conn, &error);
    chn_conn_set_wait(conn, 0);
    if (status == CHN_OK)
        status = chn_conn_query(conn, "SELECT number FROM system.numbers LIMIT 1000000", &result, &error);
    while (status == CHN_OK || status == CHN_AGAIN) {
        chn_block *block = NULL;
        status = chn_result_next_block(result, &block, &error);
        if (status == CHN_AGAIN) wait_for(conn);
        rows += chn_block_rows(block);
        chn_block_free(block);
    }

    if (status == CHN_DONE) printf("%zu rows\n", rows);
    if (error) fprintf(stderr, "%s\n", chn_error_message(error));
    chn_error_free(error);
    chn_result_free(result);
    chn_conn_free(conn);
    chn_options_free(options);
    return status != CHN_DONE;
}
