/* Connects to a URL several times, with a resolver of its own in place of the system's. Each argument after
 * the URL is the answer to one lookup: ports on 127.0.0.1 joined by commas, "unknown" or "stuck". Prints each
 * outcome.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <chnative/chnative.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **next_answer;

struct entry {
    struct addrinfo info;
    struct sockaddr_in address;
};

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **list) {
    (void)name;
    (void)service;
    if (hints->ai_flags & AI_NUMERICHOST) return EAI_NONAME;
    char *answer = *__atomic_fetch_add(&next_answer, sizeof *next_answer, __ATOMIC_SEQ_CST);
    if (strcmp(answer, "unknown") == 0) return EAI_NONAME;
    while (strcmp(answer, "stuck") == 0) pause();
    for (char *port; (port = strsep(&answer, ",")) != NULL; list = &(*list)->ai_next) {
        struct entry *entry = calloc(1, sizeof *entry);
        entry->address.sin_family = AF_INET;
        entry->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        entry->address.sin_port = htons((uint16_t)strtol(port, NULL, 10));
        entry->info.ai_addr = (struct sockaddr *)&entry->address;
        entry->info.ai_addrlen = sizeof entry->address;
        *list = &entry->info;
    }
    return 0;
}

void freeaddrinfo(struct addrinfo *list) {
    if (list->ai_next) freeaddrinfo(list->ai_next);
    free(list);
}

int main(int argc, char **argv) {
    chn_options *options = NULL;
    if (argc < 3 || chn_options_new(argv[1], &options, NULL) != CHN_OK) return 2;
    next_answer = argv + 2;
    for (int i = 2; i < argc; i++) {
        chn_conn *conn = NULL;
        chn_error *error = NULL;
        chn_conn_new(options, &conn, &error);
        chn_conn_set_wait(conn, 0);
        while (chn_conn_connect(conn, NULL, &error) == CHN_AGAIN) chn_conn_set_wait(conn, CHN_WAIT_FOREVER);
        puts(error ? chn_error_message(error) : "connected");
        chn_error_free(error);
        chn_conn_free(conn);
    }
    return 0;
}
