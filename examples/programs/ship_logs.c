/* Ships JSON lines from standard input to a table, and rides out server restarts with no lost or doubled row.
 *
 *   CREATE TABLE logs (time DateTime DEFAULT now(), line JSON) ENGINE = MergeTree ORDER BY time
 *   SETTINGS non_replicated_deduplication_window = 1000
 *
 *   ship_logs URL TABLE [BATCH_BYTES [BATCH_MILLISECONDS]] < app.log
 *
 * A line that is not a JSON object, or that the server refuses, is reported and skipped, and makes the exit
 * status 1. SIGTERM, SIGINT and SIGHUP end it as the end of its input does, with all that has come stored. */
#define _DEFAULT_SOURCE
#include <chnative/chnative.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_LINE = 256 << 20, LONGEST_PAUSE_MS = 2000, LONGEST_OUTAGE_MS = 600000 };
enum { SIGNAL_CHECK_MS = 200, MOST_BYTES_AFTER_SIGNAL = 16 << 20 };
enum { INCORRECT_DATA = 117 }; /* the server's code for JSON that it will not take, such as a repeated key */

static chn_error *error;
static chn_pool *pool;
static chn_query *query;
static chn_builder *batch;
static uint64_t batch_bytes = 4 << 20, batch_ms = 1000;
static uint64_t run_id, batches_sent, batch_began, lines_read, lines_skipped;
static volatile sig_atomic_t asked_to_end;

/* The line whose end has not come yet. */
static char *line_text;
static size_t line_size, line_capacity;
static int line_is_too_long;

static void stop(const char *message) {
    fprintf(stderr, "ship_logs: %s\n", message);
    exit(1);
}

static void check(chn_status status) {
    if (status < 0) stop(chn_error_message(error));
}

static void forget_error(void) {
    chn_error_free(error);
    error = NULL;
}

static uint64_t now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

/* With no block, it inserts nothing and makes the builder from the table's schema. */
static int try_insert(const chn_block *block) {
    chn_conn *conn = NULL;
    chn_insert *insert = NULL;
    chn_block *header = NULL;
    const int stored = chn_pool_acquire(pool, &conn, &error) == CHN_OK &&
                       chn_conn_start_insert(conn, query, NULL, &insert, &error) == CHN_OK &&
                       chn_result_header(chn_insert_result(insert), &header, &error) == CHN_OK &&
                       (!block || chn_insert_write(insert, block, &error) == CHN_OK) &&
                       chn_insert_finish(insert, &error) == CHN_OK;
    if (stored && !block) check(chn_builder_new(header, &batch, &error));
    chn_block_free(header);
    chn_insert_free(insert);
    chn_conn_free(conn);
    return stored;
}

/* Every attempt carries the same token, so the server drops a batch that it has stored already. Returns 0,
 * and leaves the error, if the server refuses the data. */
static int insert_until_stored(const chn_block *block) {
    char token[64];
    snprintf(token, sizeof token, "%016" PRIx64 "-%" PRIu64, run_id, batches_sent++);
    check(chn_query_set(query, "deduplication_token", token, CHN_CSTR, &error));
    const uint64_t began = now_ms();
    for (int pause_ms = 50; !try_insert(block); pause_ms *= pause_ms < LONGEST_PAUSE_MS ? 2 : 1) {
        if (block && chn_error_exception_code(error, 0) == INCORRECT_DATA) return 0;
        if (!chn_error_transient(error) || now_ms() - began > LONGEST_OUTAGE_MS)
            stop(chn_error_message(error));
        fprintf(stderr, "ship_logs: will try again: %s\n", chn_error_message(error));
        forget_error();
        poll(NULL, 0, pause_ms);
    }
    return 1;
}

static void send_batch(void);

/* Halves a refused batch until the bad lines stand alone. */
static void send_in_halves(const chn_block *block) {
    const size_t rows = chn_block_rows(block);
    const uint64_t *offsets = NULL;
    const char *bytes = NULL;
    check(chn_column_strings(chn_block_column(block, 0), &offsets, &bytes, &error));
    for (size_t row = 0; row < rows; row++) {
        check(chn_builder_put_text(batch, bytes + offsets[row], offsets[row + 1] - offsets[row], &error));
        check(chn_builder_end_row(batch, &error));
        if (row + 1 == rows / 2 || row + 1 == rows) send_batch();
    }
}

static void send_batch(void) {
    if (chn_builder_rows(batch) == 0) return;
    chn_block *block = NULL;
    check(chn_builder_finish(batch, &block, &error));
    if (!insert_until_stored(block)) {
        if (chn_block_rows(block) == 1) {
            fprintf(stderr, "ship_logs: skipped a line: %s\n", chn_error_message(error));
            lines_skipped++;
        }
        forget_error();
        if (chn_block_rows(block) > 1) send_in_halves(block);
    }
    chn_block_free(block);
}

static void add_line(const char *line, size_t size) {
    if (lines_read++ == 0 && size >= 3 && memcmp(line, "\xEF\xBB\xBF", 3) == 0) {
        line += 3;
        size -= 3;
    }
    while (size != 0 && (line[size - 1] == '\r' || line[size - 1] == ' ')) size--;
    if (size == 0) return;
    if (chn_builder_rows(batch) == 0) batch_began = now_ms();
    const chn_status status = chn_builder_put_text(batch, line, size, &error);
    if (status == CHN_ERR_VALUE) {
        fprintf(stderr, "ship_logs: skipped line %" PRIu64 ": %s\n", lines_read, chn_error_message(error));
        forget_error();
        lines_skipped++;
        return;
    }
    check(status);
    check(chn_builder_end_row(batch, &error));
    if (chn_builder_bytes(batch) >= batch_bytes) send_batch();
}

static void extend_line(const char *text, size_t size) {
    line_is_too_long = line_is_too_long || line_size + size > LONGEST_LINE;
    if (line_is_too_long || size == 0) return;
    if (line_size + size > line_capacity) {
        char *larger = realloc(line_text, 2 * (line_size + size));
        line_is_too_long = larger == NULL;
        if (line_is_too_long) return;
        line_text = larger;
        line_capacity = 2 * (line_size + size);
    }
    memcpy(line_text + line_size, text, size);
    line_size += size;
}

static void end_line(void) {
    if (line_is_too_long) {
        fprintf(stderr, "ship_logs: skipped line %" PRIu64 ": it is too long\n", ++lines_read);
        lines_skipped++;
    } else {
        add_line(line_text, line_size);
    }
    line_size = 0;
    line_is_too_long = 0;
}

static void add_text(const char *text, const char *end) {
    for (const char *feed; (feed = memchr(text, '\n', (size_t)(end - text))); text = feed + 1) {
        extend_line(text, (size_t)(feed - text));
        end_line();
    }
    extend_line(text, (size_t)(end - text));
}

/* Sends the batch when its time is up. Returns 0 if a signal has come and no input is waiting. */
static int wait_for_input(void) {
    for (;;) {
        if (chn_builder_rows(batch) != 0 && now_ms() - batch_began >= batch_ms) send_batch();
        const int ending = asked_to_end;
        struct pollfd input = {STDIN_FILENO, POLLIN, 0};
        const int wait_ms = batch_ms < SIGNAL_CHECK_MS ? (int)batch_ms : SIGNAL_CHECK_MS;
        const int ready = poll(&input, 1, ending ? 0 : wait_ms);
        if (ready > 0) return 1;
        if (ready == 0 && ending) return 0;
    }
}

/* Returns NULL at the end of the input, or why the rest was not read. */
static const char *read_input(void) {
    static char text[1 << 16];
    for (size_t bytes_after_signal = 0; wait_for_input();) {
        const ssize_t count = read(STDIN_FILENO, text, sizeof text);
        if (count == 0) break;
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (count < 0) return strerror(errno);
        add_text(text, text + count);
        if (asked_to_end) bytes_after_signal += (size_t)count;
        if (bytes_after_signal > MOST_BYTES_AFTER_SIGNAL) return "ended while more input was waiting";
    }
    return NULL;
}

static void ask_to_end(int signal_number) {
    asked_to_end = signal_number;
}

/* A second signal of the same kind ends the process at once. */
static void end_cleanly_on(int signal_number) {
    struct sigaction action;
    sigaction(signal_number, NULL, &action);
    if (action.sa_handler == SIG_IGN) return; /* as under nohup */
    action.sa_handler = ask_to_end;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(signal_number, &action, NULL);
}

static uint64_t number_argument(const char *text) {
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (*end != '\0' || number < 1 || number > INT32_MAX) stop("a batch's size and age are positive numbers");
    return (uint64_t)number;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 5) stop("usage: ship_logs URL TABLE [BATCH_BYTES [BATCH_MILLISECONDS]]");
    if (argc > 3) batch_bytes = number_argument(argv[3]);
    if (argc > 4) batch_ms = number_argument(argv[4]);
    if (getentropy(&run_id, sizeof run_id) != 0) stop(strerror(errno));

    end_cleanly_on(SIGTERM);
    end_cleanly_on(SIGINT);
    end_cleanly_on(SIGHUP);

    const char *column = "line";
    chn_options *options = NULL;
    check(chn_options_new(argv[1], &options, &error));
    check(chn_pool_new(options, &pool, &error));
    chn_options_free(options);
    check(chn_query_new_insert(NULL, argv[2], &column, NULL, 1, &query, &error));
    /* Not every server deduplicates inserts that it queues. */
    check(chn_query_set(query, "setting.async_insert", "0", CHN_CSTR, &error));

    insert_until_stored(NULL);
    const char *input_problem = read_input();
    end_line();
    send_batch();
    if (input_problem) stop(input_problem);

    free(line_text);
    chn_builder_free(batch);
    chn_query_free(query);
    chn_pool_free(pool);
    return lines_skipped != 0;
}
