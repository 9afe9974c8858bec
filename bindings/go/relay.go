package chnative

// #include <chnative/chnative.h>
// chn_status chnative_use_relay(chn_conn *conn, uintptr_t relay, chn_error **error);
import "C"

import (
	"bytes"
	"net"
	"runtime/cgo"
	"unsafe"
)

// relay has the library talk through a net.Conn. The library's calls must not block, and those of a net.Conn
// do, so a goroutine for each direction lies between them.
type relay struct {
	remote             net.Conn
	wake               func()
	incoming, outgoing chan []byte
	released           chan struct{}
	unread             []byte
}

const (
	relayPieceBytes = 64 << 10
	relayPieces     = 4
)

func (c *Conn) relay(remote net.Conn) error {
	c.remote = remote
	r := &relay{
		remote:   remote,
		wake:     c.poller.wake,
		incoming: make(chan []byte, relayPieces),
		outgoing: make(chan []byte, relayPieces),
		released: make(chan struct{}),
	}
	go r.receive()
	go r.send()
	handle := C.uintptr_t(cgo.NewHandle(r))
	return check(func(e errorOut) C.chn_status { return C.chnative_use_relay(c.handle, handle, e) })
}

// The library sees any failure here as the end of the connection.
func (r *relay) receive() {
	defer r.wake()
	defer close(r.incoming)
	buffer := make([]byte, relayPieceBytes)
	for {
		size, err := r.remote.Read(buffer)
		if size > 0 {
			select {
			case r.incoming <- bytes.Clone(buffer[:size]):
				r.wake()
			case <-r.released:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

func (r *relay) send() {
	for piece := range r.outgoing {
		r.wake()
		if _, err := r.remote.Write(piece); err != nil {
			break
		}
	}
	_ = r.remote.Close() // fails only the second time
}

//export chnativeRelayRead
func chnativeRelayRead(handle C.uintptr_t, buffer unsafe.Pointer, capacity C.size_t, count *C.size_t) C.chn_status {
	r := cgo.Handle(handle).Value().(*relay)
	if len(r.unread) == 0 {
		select {
		case r.unread = <-r.incoming:
		default:
			return C.CHN_AGAIN
		}
	}
	if len(r.unread) == 0 {
		return C.CHN_DONE
	}
	size := copy(unsafe.Slice((*byte)(buffer), capacity), r.unread)
	r.unread, *count = r.unread[size:], C.size_t(size)
	return C.CHN_OK
}

//export chnativeRelayWrite
func chnativeRelayWrite(handle C.uintptr_t, data unsafe.Pointer, size C.size_t, count *C.size_t) C.chn_status {
	r := cgo.Handle(handle).Value().(*relay)
	if len(r.outgoing) == cap(r.outgoing) {
		return C.CHN_AGAIN
	}
	*count = min(size, relayPieceBytes)
	r.outgoing <- C.GoBytes(data, C.int(*count))
	return C.CHN_OK
}

//export chnativeRelayRelease
func chnativeRelayRelease(handle C.uintptr_t) {
	r := cgo.Handle(handle).Value().(*relay)
	cgo.Handle(handle).Delete()
	close(r.released)
	close(r.outgoing)
}
