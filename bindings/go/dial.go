package chnative

/*
#include <chnative/chnative.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static chn_status transferred(ssize_t size, size_t *count) {
    if (size < 0) return errno == EAGAIN ? CHN_AGAIN : CHN_ERR_NETWORK;
    *count = (size_t)size;
    return size == 0 ? CHN_DONE : CHN_OK;
}

static chn_status read_socket(void *socket, void *buffer, size_t capacity, size_t *count) {
    return transferred(recv((int)(intptr_t)socket, buffer, capacity, 0), count);
}

static chn_status write_socket(void *socket, const void *data, size_t size, size_t *count) {
    return transferred(send((int)(intptr_t)socket, data, size, MSG_NOSIGNAL), count);
}

static void close_socket(void *socket) { close((int)(intptr_t)socket); }

static chn_status use_socket(chn_conn *conn, intptr_t socket, chn_error **error) {
    return chn_conn_set_transport(conn, read_socket, write_socket, close_socket, (void *)socket, error);
}
*/
import "C"

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
)

// DialFunc opens the way to a server. The address is one of the URL's hosts, with its port if it has one there.
type DialFunc func(ctx context.Context, address string) (net.Conn, error)

// dial tries the hosts in order.
func (dial DialFunc) dial(ctx context.Context, options *C.chn_options) (net.Conn, error) {
	var hosts *C.char
	err := check(func(e errorOut) C.chn_status { return C.chn_options_get(options, textData("host\x00"), &hosts, nil, e) })
	if err != nil {
		return nil, err
	}
	for _, address := range strings.Split(C.GoString(hosts), ",") {
		remote, failure := dial(ctx, address)
		if failure == nil {
			return remote, nil
		}
		err = errors.Join(err, failure)
	}
	return nil, err
}

// relay has the library talk through remote. The library's calls must not block, and those of a net.Conn do,
// so a pair of sockets lies between them.
func (c *Conn) relay(remote net.Conn) error {
	c.remote = remote
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	local := os.NewFile(uintptr(pair[0]), "chnative")
	go func() {
		// The library sees any failure here as the end of the connection.
		_, _ = io.Copy(local, remote)
		_ = local.Close()
	}()
	go func() {
		_, _ = io.Copy(remote, local)
		_ = remote.Close()
	}()
	if err := check(func(e errorOut) C.chn_status { return C.use_socket(c.handle, C.intptr_t(pair[1]), e) }); err != nil {
		return err
	}
	return c.poller.watchEdges(pair[1])
}
