/* Speaks to a server over a transport of the program's own. Here it is a plain socket, but it could be a
 * tunnel or another library's TLS. */
#define _POSIX_C_SOURCE 200809L
#include <chnative/chnative.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

struct wire {
    int fd;
    short blocked_on; /* what the callbacks could not do, as poll() events */
};

static chn_status outcome(struct wire *wire, ssize_t moved, short event, size_t *count) {
    if (moved >= 0) {
        *count = (size_t)moved;
        return moved > 0 ? CHN_OK : CHN_DONE;
    }
    if (errno != EAGAIN && errno != EINTR) return CHN_ERR_NETWORK;
    wire->blocked_on |= event;
    return CHN_AGAIN;
}

static chn_status wire_read(void *context, void *buffer, size_t capacity, size_t *count) {
    struct wire *wire = context;
    return outcome(wire, recv(wire->fd, buffer, capacity, MSG_DONTWAIT), POLLIN, count);
}

static chn_status wire_write(void *context, const void *data, size_t size, size_t *count) {
    struct wire *wire = context;
    return outcome(wire, send(wire->fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL), POLLOUT, count);
}

static void wire_close(void *context) {
    close(((struct wire *)context)->fd);
}

/* `address` is "host:port". Returns a connected socket, or -1. */
static int dial(const char *address) {
    char host[256], port[6] = "9000";
    const struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    if (sscanf(address, "%255[^:]:%5[0-9]", host, port) < 1 || getaddrinfo(host, port, &hints, &found) != 0)
        return -1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd >= 0 && connect(fd, found->ai_addr, found->ai_addrlen) != 0) {
        close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2; /* a URL */
    chn_error *error = NULL;
    chn_options *options = NULL;
    chn_conn *conn = NULL;
    chn_result *result = NULL;
    const char *address = NULL;
    struct wire wire = {-1, 0};
    size_t rows = 0;

    chn_status status = chn_options_new(argv[1], &options, &error);
    if (status == CHN_OK) status = chn_options_get(options, "host", &address, NULL, &error);
    if (status == CHN_OK && (wire.fd = dial(address)) < 0) {
        fprintf(stderr, "cannot connect to %s\n", address);
        status = CHN_ERR_CONNECT;
    }
    if (status == CHN_OK) status = chn_conn_new(options, &conn, &error);
    if (status == CHN_OK)
        status = chn_conn_set_transport(conn, wire_read, wire_write, wire_close, &wire, &error);
    if (status == CHN_OK)
        status = chn_conn_query(conn, "SELECT number FROM system.numbers LIMIT 1000000", &result, &error);
    while (status == CHN_OK || status == CHN_AGAIN) {
        chn_block *block = NULL;
        wire.blocked_on = 0;
        status = chn_result_next_block(result, &block, &error);
        rows += chn_block_rows(block);
        chn_block_free(block);
        if (status != CHN_AGAIN) continue;
        int64_t timeout_ms;
        chn_conn_watch(conn, NULL, NULL, &timeout_ms);
        struct pollfd entry = {wire.fd, wire.blocked_on, 0};
        poll(&entry, 1, (int)timeout_ms);
    }

    if (status == CHN_DONE) printf("%zu rows\n", rows);
    if (error) fprintf(stderr, "%s\n", chn_error_message(error));
    chn_error_free(error);
    chn_result_free(result);
    chn_conn_free(conn);
    chn_options_free(options);
    return status != CHN_DONE;
}
