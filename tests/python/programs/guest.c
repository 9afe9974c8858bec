/* The library as a guest in an awkward process. Takes the name of a scenario and a URL; exits with 0 if all
 * went well. */
#define _GNU_SOURCE
#include <chnative/chnative.h>
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static const char *url;
static chn_error *error;
static int report = STDERR_FILENO;

static void check(int holds, const char *text, int line) {
    if (holds) return;
    dprintf(report, "line %d: %s (%s)\n", line, text, error ? chn_error_message(error) : "no error");
    _exit(1);
}

static chn_options *new_options(void) {
    chn_options *options = NULL;
    CHECK(chn_options_new(url, &options, &error) == CHN_OK);
    return options;
}

static chn_conn *open_conn(void) {
    chn_conn *conn = NULL;
    CHECK(chn_connect(url, &conn, &error) == CHN_OK);
    return conn;
}

static size_t count_rows(chn_result *result) {
    size_t rows = 0;
    chn_block *block = NULL;
    for (; chn_result_next_block(result, &block, &error) == CHN_OK; chn_block_free(block)) {
        rows += chn_block_rows(block);
    }
    CHECK(error == NULL);
    chn_result_free(result);
    return rows;
}

static chn_result *start_million(chn_conn *conn) {
    chn_result *result = NULL;
    CHECK(chn_conn_query(conn, "SELECT number FROM system.numbers LIMIT 1000000", &result, &error) == CHN_OK);
    return result;
}

static void use_and_free(chn_conn *conn) {
    CHECK(count_rows(start_million(conn)) == 1000000);
    chn_conn_free(conn);
}

static chn_conn *acquire(chn_pool *pool) {
    chn_conn *conn = NULL;
    CHECK(chn_pool_acquire(pool, &conn, &error) == CHN_OK && chn_conn_connect(conn, NULL, &error) == CHN_OK);
    return conn;
}

static size_t count_entries(const char *path) {
    size_t count = 0;
    DIR *folder = opendir(path);
    CHECK(folder != NULL);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void forks(void) {
    chn_options *options = new_options();
    chn_pool *pool = NULL;
    chn_loop *loop = NULL;
    CHECK(chn_options_set(options, "pool_size", "2", CHN_CSTR, &error) == CHN_OK);
    CHECK(chn_pool_new(options, &pool, &error) == CHN_OK && chn_loop_new(&loop, &error) == CHN_OK);
    chn_conn *idle = open_conn(), *busy = open_conn(), *pooled = acquire(pool);
    use_and_free(acquire(pool));
    chn_result *result = start_million(busy);
    CHECK(chn_loop_watch(loop, idle, idle, &error) == CHN_OK);

    const pid_t child = fork();
    if (child == 0) {
        chn_block *block = NULL;
        void *tag = NULL;
        CHECK(chn_conn_ping(idle, NULL, NULL) == CHN_ERR_MISUSE);
        CHECK(chn_result_next_block(result, &block, NULL) == CHN_ERR_MISUSE);
        CHECK(chn_loop_next(loop, 0, &tag, NULL) == CHN_ERR_MISUSE);
        chn_conn *first = acquire(pool), *second = acquire(pool);
        chn_result_free(result);
        chn_conn_free(idle);
        chn_conn_free(busy);
        chn_conn_free(pooled);
        chn_loop_free(loop);
        CHECK(chn_pool_number(pool, CHN_POOL_IN_USE) == 2);
        use_and_free(first);
        use_and_free(second);
        use_and_free(open_conn());
        chn_pool_free(pool);
        exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(count_rows(result) == 1000000);
    use_and_free(idle);
    use_and_free(acquire(pool));
    use_and_free(pooled);
}

/* The peer closes the connection before our standard input ends. The first write brings a reset, and the next
 * would raise SIGPIPE. */
static void broken_pipe(void) {
    signal(SIGPIPE, SIG_DFL);
    chn_conn *conn = open_conn();
    puts("connected");
    fflush(stdout);
    CHECK(getchar() == EOF);
    const size_t size = 32 << 20;
    char *sql = calloc(size + 1, 1);
    memset(sql, ' ', size);
    CHECK(chn_conn_execute(conn, sql, NULL) == CHN_ERR_NETWORK);
    free(sql);
    CHECK(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

static volatile sig_atomic_t signals_seen;
static chn_cancel *interrupt;

static void on_alarm(int number) {
    (void)number;
    if (++signals_seen == 200) chn_cancel_fire(interrupt);
}

/* No SA_RESTART, so every system call that can be interrupted is. */
static void start_storm(void) {
    const struct sigaction action = {.sa_handler = on_alarm};
    const struct itimerval often = {{0, 300}, {0, 300}};
    CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &often, NULL) == 0);
}

static void storm(void) {
    start_storm();
    for (int i = 0; i < 5 || signals_seen < 100; i++) use_and_free(open_conn());
}

/* The peer never answers. */
static void storm_and_silence(void) {
    chn_conn *conn = NULL;
    CHECK(chn_cancel_new(&interrupt, &error) == CHN_OK);
    chn_options *options = new_options();
    CHECK(chn_options_set(options, "handshake_timeout_ms", "0", CHN_CSTR, &error) == CHN_OK);
    CHECK(chn_conn_new(options, &conn, &error) == CHN_OK);
    start_storm();
    CHECK(chn_conn_connect(conn, interrupt, NULL) == CHN_ERR_CANCELLED);
    CHECK(chn_connect(url, &conn, NULL) == CHN_ERR_TIMEOUT);
}

static void closed_standard_descriptors(void) {
    report = dup(STDERR_FILENO);
    for (int fd = 0; fd <= 2; fd++) close(fd);
    chn_loop *loop = NULL;
    chn_cancel *cancel = NULL;
    chn_conn *conn = open_conn();
    CHECK(chn_loop_new(&loop, &error) == CHN_OK && chn_cancel_new(&cancel, &error) == CHN_OK);
    CHECK(chn_conn_ping(conn, cancel, &error) == CHN_OK);
    for (int fd = 0; fd <= 2; fd++) CHECK(fcntl(fd, F_GETFD) == -1);
    use_and_free(conn);
    chn_loop_free(loop);
    chn_cancel_free(cancel);
}

static void few_descriptors(void) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    chn_conn *conn = NULL;
    for (limit.rlim_cur = 3;; limit.rlim_cur++) {
        CHECK(limit.rlim_cur < 30 && setrlimit(RLIMIT_NOFILE, &limit) == 0);
        /* Connecting alone may not have to wait. */
        if (chn_connect(url, &conn, &error) == CHN_OK) chn_conn_execute(conn, "SELECT sleep(0.05)", &error);
        chn_conn_free(conn);
        if (error == NULL) break;
        CHECK(strstr(chn_error_message(error), "Too many open files") != NULL);
        chn_error_free(error);
        error = NULL;
    }
    CHECK(limit.rlim_cur > 3);
}

static void *connect_for_ever(void *conn) {
    chn_conn_connect(conn, NULL, NULL);
    return NULL;
}

/* The peer never answers. */
static void cancelled_thread(void) {
    chn_conn *conn = NULL;
    pthread_t thread;
    void *outcome = NULL;
    CHECK(chn_conn_new(new_options(), &conn, &error) == CHN_OK);
    CHECK(pthread_create(&thread, NULL, connect_for_ever, conn) == 0);
    usleep(100000);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &outcome) == 0 && outcome == PTHREAD_CANCELED);
    chn_conn_free(conn);
}

static void idle_cost(void) {
    enum { COUNT = 50 };
    chn_pool *pool = NULL;
    chn_conn *conns[COUNT];
    chn_options *options = new_options();
    CHECK(chn_options_set(options, "pool_size", "50", CHN_CSTR, &error) == CHN_OK);
    use_and_free(open_conn());
    const size_t descriptors = count_entries("/proc/self/fd"), threads = count_entries("/proc/self/task");
    const struct mallinfo2 before = mallinfo2();
    CHECK(chn_pool_new(options, &pool, &error) == CHN_OK);
    for (int i = 0; i < COUNT; i++) conns[i] = acquire(pool);
    for (int i = 0; i < COUNT; i++) {
        if (i % 10 == 0) CHECK(count_rows(start_million(conns[i])) == 1000000);
        CHECK(chn_conn_execute(conns[i], "SELECT 1", &error) == CHN_OK);
        chn_conn_free(conns[i]);
    }
    const struct mallinfo2 after = mallinfo2();
    printf("%zu\n", (after.uordblks + after.hblkhd - before.uordblks - before.hblkhd) / COUNT);
    CHECK(count_entries("/proc/self/fd") == descriptors + COUNT);
    CHECK(count_entries("/proc/self/task") == threads);
    chn_pool_free(pool);
    CHECK(count_entries("/proc/self/fd") == descriptors);
}

static long faults_after_streaming(chn_conn *conn, const char *sql) {
    chn_result *result = NULL;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    CHECK(chn_conn_query(conn, sql, &result, &error) == CHN_OK && count_rows(result) != 0);
    getrusage(RUSAGE_SELF, &after);
    return after.ru_minflt - before.ru_minflt;
}

static void long_stream(void) {
    chn_conn *conn = open_conn();
    printf("%ld ",
           faults_after_streaming(conn, "SELECT number, toString(number) FROM numbers(1000000, 900000)"));
    printf("%ld\n",
           faults_after_streaming(conn, "SELECT number, toString(number) FROM numbers(1000000, 9000000)"));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"forks", forks},
        {"broken_pipe", broken_pipe},
        {"storm", storm},
        {"storm_and_silence", storm_and_silence},
        {"closed_standard_descriptors", closed_standard_descriptors},
        {"few_descriptors", few_descriptors},
        {"cancelled_thread", cancelled_thread},
        {"idle_cost", idle_cost},
        {"long_stream", long_stream},
    };
    for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0) continue;
        url = argv[2];
        scenarios[i].run();
        return 0;
    }
    return 2;
}
