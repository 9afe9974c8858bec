#include <chnative/chnative.h>

/* From relay.go. */
chn_status chnativeRelayRead(uintptr_t relay, void *buffer, size_t capacity, size_t *count);
chn_status chnativeRelayWrite(uintptr_t relay, void *data, size_t size, size_t *count);
void chnativeRelayRelease(uintptr_t relay);

static chn_status read_relay(void *relay, void *buffer, size_t capacity, size_t *count) {
    return chnativeRelayRead((uintptr_t)relay, buffer, capacity, count);
}

static chn_status write_relay(void *relay, const void *data, size_t size, size_t *count) {
    return chnativeRelayWrite((uintptr_t)relay, (void *)data, size, count);
}

static void release_relay(void *relay) {
    chnativeRelayRelease((uintptr_t)relay);
}

chn_status chnative_use_relay(chn_conn *conn, uintptr_t relay, chn_error **error) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a Go handle is a number */
    return chn_conn_set_transport(conn, read_relay, write_relay, release_relay, (void *)relay, error);
}
