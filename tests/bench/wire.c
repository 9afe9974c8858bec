/* Plays one side of a recorded conversation, without understanding it.
 *
 *   wire server SCRIPT DATA   prints a port, and answers every connection with the recorded bytes
 *   wire floor SCRIPT PORT    sends and receives as many bytes as the client did: the least a client can do
 *   wire ssl_floor SCRIPT PORT   the same through SSL_write and SSL_read
 *   wire base64 SCRIPT PORT   the same, and passes what it receives through a plain base64 loop
 *
 * Each line of SCRIPT is a turn: the bytes that the client sends, and those that the server then sends. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* The floor sends from about as much memory as one block of the insert. */
enum { READ_SIZE = 256 << 10, SEND_SIZE = 6 << 20, SILENT_SECONDS = 120 };

static struct turn {
    size_t client, server;
} *turns;
static size_t turn_count;
static int data;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static void load_script(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) err(1, "%s", path);
    for (char line[64], *rest; fgets(line, sizeof line, file); turn_count++) {
        turns = reallocarray(turns, turn_count + 1, sizeof *turns);
        if (!turns) err(1, "%s", path);
        turns[turn_count].client = strtoull(line, &rest, 10);
        turns[turn_count].server = strtoull(rest, NULL, 10);
    }
    fclose(file);
}

static int new_socket(void) {
    int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on)) err(1, "socket");
    return fd;
}

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

/* MSG_TRUNC drops the bytes without copying them. Returns how many did not come. */
static size_t discard(int fd, size_t size) {
    for (ssize_t got; size && (got = recv(fd, NULL, least(size, 1 << 30), MSG_TRUNC)) > 0;)
        size -= (size_t)got;
    return size;
}

static void *answer(void *argument) {
    int fd = (int)(intptr_t)argument;
    struct timeval patience = {SILENT_SECONDS, 0};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    off_t offset = 0;
    size_t turn = 0;
    for (; turn < turn_count && discard(fd, turns[turn].client) == 0; turn++) {
        off_t end = offset + (off_t)turns[turn].server;
        while (offset < end && sendfile(fd, data, &offset, (size_t)(end - offset)) > 0) continue;
    }
    if (turn == turn_count)
        discard(fd, SIZE_MAX);
    else
        warnx("the client sent less than was recorded, in turn %zu of %zu", turn + 1, turn_count);
    close(fd);
    return NULL;
}

static void serve(const char *path) {
    data = open(path, O_RDONLY);
    if (data < 0) err(1, "%s", path);
    int listener = new_socket();
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    if (bind(listener, &address, size) || listen(listener, 4096) || getsockname(listener, &address, &size))
        err(1, "listen");
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (;;) {
        pthread_t thread;
        intptr_t fd = accept(listener, NULL, NULL);
        if (fd < 0 || pthread_create(&thread, NULL, answer, (void *)fd)) err(1, "accept");
        pthread_detach(thread);
    }
}

static unsigned char decoded[READ_SIZE];
static uint32_t sextets[256];

/* Like any decoder it notices characters outside the alphabet; unlike one, it carries on. */
static uint32_t decode_base64(const unsigned char *text, size_t size) {
    uint32_t seen = 0;
    unsigned char *out = decoded;
    for (const unsigned char *end = text + size / 4 * 4; text < end; text += 4, out += 3) {
        uint32_t bits =
            sextets[text[0]] << 18 | sextets[text[1]] << 12 | sextets[text[2]] << 6 | sextets[text[3]];
        seen |= bits;
        bits = htonl(bits << 8);
        memcpy(out, &bits, sizeof bits);
    }
    return seen ^ decoded[size / 2];
}

static SSL *start_tls(int fd) {
    SSL *tls = SSL_new(SSL_CTX_new(TLS_client_method()));
    if (!tls || !SSL_set_ciphersuites(tls, "TLS_AES_128_GCM_SHA256") || !SSL_set_fd(tls, fd) ||
        SSL_connect(tls) != 1)
        errx(1, "the TLS handshake failed");
    return tls;
}

static void converse(const char *port, int base64, int secure) {
    static unsigned char incoming[READ_SIZE], outgoing[SEND_SIZE];
    const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(sextets, 0xff, sizeof sextets);
    for (uint32_t i = 0; i < 64; i++) sextets[(unsigned char)alphabet[i]] = i;
    /* Untouched pages would all be the kernel's one page of zeros, which is unfairly quick to copy. */
    for (size_t turn = 0; turn < turn_count; turn++)
        memset(outgoing, 1, least(turns[turn].client, SEND_SIZE));

    int fd = new_socket();
    struct sockaddr_in address = loopback((uint16_t)strtoul(port, NULL, 10));
    if (connect(fd, &address, sizeof address)) err(1, "connect");
    SSL *tls = secure ? start_tls(fd) : NULL;
    uint32_t residue = 0;
    for (size_t turn = 0; turn < turn_count; turn++) {
        for (size_t left = turns[turn].client; left;) {
            size_t size = least(left, SEND_SIZE);
            ssize_t sent = tls ? SSL_write(tls, outgoing, (int)size) : send(fd, outgoing, size, 0);
            if (sent <= 0) err(1, "send");
            left -= (size_t)sent;
        }
        for (size_t left = turns[turn].server; left;) {
            size_t size = least(left, READ_SIZE);
            ssize_t got = tls ? SSL_read(tls, incoming, (int)size) : recv(fd, incoming, size, 0);
            if (got <= 0) err(1, "recv");
            if (base64) residue += decode_base64(incoming, (size_t)got);
            left -= (size_t)got;
        }
    }
    printf("%u\n", residue);
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    signal(SIGPIPE, SIG_IGN);
    load_script(argv[2]);
    if (strcmp(argv[1], "server") == 0)
        serve(argv[3]);
    else
        converse(argv[3], strcmp(argv[1], "base64") == 0, strcmp(argv[1], "ssl_floor") == 0);
    return 0;
}
