/* gateway PORT URL
 *
 * Listens on PORT of 127.0.0.1, and forwards each client to the server at URL, with the client's own login.
 * It prints one line for each query: who sent it, how it ended, its rows, and its SQL. Results and inserts
 * pass through a block at a time. With a PORT of 0 the system picks one, which standard error tells. */
#define _POSIX_C_SOURCE 200809L

#include <chnative/chnative.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    NETWORK_ERROR = 210, /* ClickHouse's code, for a failure that is not the server's own */
    SILENCE_MS = 100,    /* how long a silent server may keep us from seeing a client's cancel */
    LONGEST_LOGGED_TEXT = 4096
};

static const int32_t forwarded_events = (CHN_EVENT_ALL & ~CHN_EVENT_WRITABLE) | CHN_EVENT_RETURNED_HEADER;
static const char *server_url;

typedef struct {
    chn_session *client;
    chn_conn *server;
    chn_error *client_error; /* ends the session */
    chn_error *server_error; /* is passed on to the client */
    uint64_t rows;           /* of the present query, in either direction */
} relay;

/* The bytes of the character at the start of `text`; 0 for a control character, or for what is not UTF-8. */
static size_t printable_size(const unsigned char *text, size_t size) {
    if (text[0] < 0x80) return text[0] >= ' ' && text[0] <= '~';
    const size_t length = text[0] < 0xC3 || text[0] > 0xF4 ? 0 : text[0] < 0xE0 ? 2 : text[0] < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < length; i++) {
        if (i == size || (text[i] & 0xC0) != 0x80) return 0;
    }
    return length;
}

/* A client's text is escaped, so that it can neither forge a line nor act on a terminal. */
static void print_text(const char *name, const char *text, size_t size) {
    printf(" %s=\"", name);
    for (size_t i = 0; i < size && i < LONGEST_LOGGED_TEXT;) {
        const size_t length = printable_size((const unsigned char *)text + i, size - i);
        if (length == 0) {
            printf("\\x%02X", (unsigned char)text[i++]);
            continue;
        }
        if (text[i] == '"' || text[i] == '\\') putchar('\\');
        fwrite(text + i, 1, length, stdout);
        i += length;
    }
    printf(size > LONGEST_LOGGED_TEXT ? "\"..." : "\"");
}

static void print_field(const relay *self, const char *name, int32_t which) {
    size_t size = 0;
    const char *text = chn_session_text(self->client, which, &size);
    print_text(name, text, size);
}

static int32_t error_code(const chn_error *error) {
    return chn_error_exception_count(error) != 0 ? chn_error_exception_code(error, 0) : NETWORK_ERROR;
}

static void audit(const relay *self, const char *query_id, size_t query_id_size) {
    char now[32];
    struct tm parts;
    const time_t seconds = time(NULL);
    strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));

    flockfile(stdout);
    printf("%s", now);
    print_field(self, "client", CHN_SESSION_ADDRESS);
    print_field(self, "user", CHN_SESSION_USER);
    print_text("query_id", query_id, query_id_size);
    if (self->client_error != NULL) {
        printf(" outcome=client_lost");
    } else if (self->server_error != NULL) {
        printf(" outcome=error code=%" PRId32, error_code(self->server_error));
    } else {
        printf(" outcome=%s", chn_session_number(self->client, CHN_SESSION_CANCELLED) ? "cancelled" : "ok");
    }
    printf(" rows=%" PRIu64, self->rows);
    print_field(self, "sql", CHN_SESSION_MASKED_SQL);
    printf("\n");
    fflush(stdout);
    funlockfile(stdout);
}

static void pass_failure_on(relay *self) {
    size_t size = CHN_CSTR;
    const char *message = chn_error_exception_count(self->server_error) != 0
                              ? chn_error_exception_text(self->server_error, 0, CHN_EXCEPTION_MESSAGE, &size)
                              : chn_error_message(self->server_error);
    chn_session_fail(self->client, error_code(self->server_error), message, size, &self->client_error);
}

static chn_status copy_option(relay *self, chn_options *options, const char *name, int32_t which) {
    size_t size = 0;
    const char *text = chn_session_text(self->client, which, &size);
    /* The URL's database serves a client that names none. Its login serves nobody. */
    if (size == 0 && which == CHN_SESSION_DATABASE) return CHN_OK;
    return chn_options_set(options, name, text, size, &self->server_error);
}

static chn_status connect_as_client(relay *self, chn_options *options) {
    chn_error **error = &self->server_error;
    const char *allowed = NULL;
    char revision[24];
    if (chn_options_get(options, "max_revision", &allowed, NULL, error) != CHN_OK) return CHN_ERR_OPTION;
    /* The server must not lay out a state, or split an aggregation, in a way that the client does not know.
     */
    const uint64_t spoken = chn_session_number(self->client, CHN_SESSION_REVISION);
    const uint64_t most = strtoull(allowed, NULL, 10);
    snprintf(revision, sizeof revision, "%" PRIu64, spoken < most ? spoken : most);

    chn_status status = chn_options_set(options, "max_revision", revision, CHN_CSTR, error);
    if (status == CHN_OK) status = chn_options_set(options, "cluster_secret", "", 0, error);
    if (status == CHN_OK) status = chn_options_set(options, "ssh_key_file", "", 0, error);
    if (status == CHN_OK) status = copy_option(self, options, "user", CHN_SESSION_USER);
    if (status == CHN_OK) status = copy_option(self, options, "password", CHN_SESSION_PASSWORD);
    if (status == CHN_OK) status = copy_option(self, options, "jwt", CHN_SESSION_JWT);
    if (status == CHN_OK) status = copy_option(self, options, "database", CHN_SESSION_DATABASE);
    if (status == CHN_OK) status = chn_conn_new(options, &self->server, error);
    return status == CHN_OK ? chn_conn_connect(self->server, NULL, error) : status;
}

static void log_in(relay *self) {
    chn_options *options = NULL;
    if (chn_options_new(server_url, &options, &self->server_error) == CHN_OK &&
        connect_as_client(self, options) == CHN_OK) {
        chn_session_welcome(self->client, self->server, &self->client_error);
    } else {
        pass_failure_on(self);
    }
    chn_options_free(options);
}

static void forward_event(relay *self, const chn_result *result, chn_event event, const chn_block *block) {
    chn_error **error = &self->client_error;
    if (event == CHN_EVENT_PROGRESS || event == CHN_EVENT_PROFILE_INFO) {
        for (int32_t which = CHN_RESULT_READ_ROWS; which <= CHN_RESULT_ROWS_BEFORE_AGGREGATION; which++)
            chn_session_set_number(self->client, which, chn_result_number(result, which), error);
    } else if (event == CHN_EVENT_TIME_ZONE || event == CHN_EVENT_COLUMN_DEFAULTS) {
        const int32_t which =
            event == CHN_EVENT_TIME_ZONE ? CHN_RESULT_TIME_ZONE : CHN_RESULT_COLUMN_DEFAULTS;
        size_t size = 0;
        const char *text = chn_result_text(result, which, &size);
        chn_session_set_text(self->client, which, text, size, error);
    }
    if (*error == NULL) chn_session_send(self->client, event, block, error);
}

static void forward_rows(relay *self, chn_insert *insert) {
    chn_request request = 0;
    chn_block *block = NULL;
    chn_session_next(self->client, &request, &block, &self->client_error);
    if (request == CHN_REQUEST_ROWS || request == CHN_REQUEST_END_OF_ROWS)
        chn_insert_offer(insert, block, &self->server_error);
    self->rows += chn_block_rows(block);
    chn_block_free(block);
}

/* Only looks: while a query is answered, a cancel is all that a client may send. */
static void look_for_cancel(relay *self) {
    chn_request request = 0;
    chn_block *block = NULL;
    chn_session_set_wait(self->client, 0);
    chn_session_next(self->client, &request, &block, &self->client_error);
    chn_session_set_wait(self->client, CHN_WAIT_FOREVER);
}

/* `insert` is NULL for a query. */
static void forward_result(relay *self, chn_result *result, chn_insert *insert) {
    while (self->client_error == NULL && self->server_error == NULL &&
           !chn_session_number(self->client, CHN_SESSION_CANCELLED)) {
        chn_event event = 0;
        chn_block *block = NULL;
        const chn_status status =
            chn_result_next(result, forwarded_events, &event, &block, &self->server_error);
        if (status == CHN_DONE) return;
        if (status == CHN_AGAIN && insert == NULL) look_for_cancel(self);
        if (status != CHN_OK) continue;
        if (event == CHN_EVENT_WRITABLE) {
            forward_rows(self, insert);
        } else {
            forward_event(self, result, event, block);
        }
        if (event == CHN_EVENT_DATA && insert == NULL) self->rows += chn_block_rows(block);
        chn_block_free(block);
    }
}

static void forward_query(relay *self) {
    chn_query *query = NULL;
    chn_result *result = NULL;
    chn_insert *insert = NULL;
    self->rows = 0;
    if (chn_session_query(self->client, &query, &self->server_error) == CHN_OK) {
        if (!chn_session_number(self->client, CHN_SESSION_TAKES_ROWS)) {
            chn_conn_start_query(self->server, query, NULL, &result, &self->server_error);
        } else if (chn_conn_start_insert(self->server, query, NULL, &insert, &self->server_error) == CHN_OK) {
            result = chn_insert_result(insert);
        }
    }
    chn_query_free(query);
    chn_conn_set_wait(self->server, SILENCE_MS);
    if (result != NULL) forward_result(self, result, insert);
    chn_conn_set_wait(self->server, CHN_WAIT_FOREVER);

    /* The line is written before the client can know that its query has ended. */
    size_t size = 0;
    const char *query_id = result != NULL ? chn_result_text(result, CHN_RESULT_QUERY_ID, &size)
                                          : chn_session_text(self->client, CHN_SESSION_QUERY_ID, &size);
    audit(self, query_id, size);
    /* Freeing either before its end stops it on the server. */
    insert != NULL ? chn_insert_free(insert) : chn_result_free(result);
    if (self->client_error != NULL) return;
    if (self->server_error != NULL) {
        pass_failure_on(self);
    } else {
        chn_session_end(self->client, &self->client_error);
    }
}

static void *serve(void *session) {
    relay self = {session, NULL, NULL, NULL, 0};
    chn_request request = 0;
    chn_block *block = NULL;
    while (self.client_error == NULL &&
           chn_session_next(self.client, &request, &block, &self.client_error) == CHN_OK) {
        request == CHN_REQUEST_LOGIN ? log_in(&self) : forward_query(&self);
        chn_error_free(self.server_error);
        self.server_error = NULL;
        /* The client's session has gone with the server's, and it must learn of that. */
        if (request != CHN_REQUEST_LOGIN && chn_conn_status(self.server) == CHN_CONN_LOST) break;
    }
    if (self.client_error != NULL) {
        fprintf(stderr, "gateway: %s: %s\n", chn_session_text(self.client, CHN_SESSION_ADDRESS, NULL),
                chn_error_message(self.client_error));
    }
    chn_error_free(self.client_error);
    chn_conn_free(self.server);
    chn_session_free(self.client);
    return NULL;
}

static chn_status listen_on(const char *port, chn_listener **listener, chn_error **error) {
    chn_options *options = NULL;
    /* A bad URL is reported now, and not to each client. */
    chn_status status = chn_options_new(server_url, &options, error);
    chn_options_free(options);
    options = NULL;
    if (status == CHN_OK) status = chn_options_new("clickhouse://127.0.0.1", &options, error);
    if (status == CHN_OK) status = chn_options_set(options, "port", port, CHN_CSTR, error);
    if (status == CHN_OK) status = chn_listener_new(options, listener, error);
    chn_options_free(options);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: gateway PORT URL\n");
        return 2;
    }
    server_url = argv[2];
    chn_listener *listener = NULL;
    chn_error *error = NULL;
    if (listen_on(argv[1], &listener, &error) != CHN_OK) {
        fprintf(stderr, "gateway: %s\n", chn_error_message(error));
        chn_error_free(error);
        return 1;
    }
    fprintf(stderr, "gateway: listening on 127.0.0.1:%" PRIu64 "\n",
            chn_listener_number(listener, CHN_LISTENER_PORT));

    for (;;) {
        chn_session *session = NULL;
        pthread_t thread;
        if (chn_listener_accept(listener, CHN_WAIT_FOREVER, &session, &error) != CHN_OK) {
            /* Descriptors or memory may come back. */
            fprintf(stderr, "gateway: %s\n", chn_error_message(error));
            chn_error_free(error);
            error = NULL;
            sleep(1);
        } else if (pthread_create(&thread, NULL, serve, session) == 0) {
            pthread_detach(thread);
        } else {
            fprintf(stderr, "gateway: cannot start a thread for a client\n");
            chn_session_free(session);
        }
    }
}
