//go:build !linux || chnative_no_epoll

package chnative

// #include <chnative/chnative.h>
import "C"

import "time"

// poller leaves a wait for a socket to the library, on the goroutine's thread.
type poller struct{ woken chan struct{} }

// A cancel token ends such a wait at once. A wake does not, and is noticed after this long.
const longestWaitMs = 50

func newPoller() (*poller, error) { return &poller{make(chan struct{}, 1)}, nil }

func (p *poller) wait(conn *C.chn_conn) error {
	var descriptor, wants C.int32_t
	var timeout C.int64_t
	C.chn_conn_watch(conn, &descriptor, &wants, &timeout)
	if descriptor >= 0 {
		C.chn_conn_set_wait(conn, longestWaitMs)
		return nil
	}
	var expired <-chan time.Time
	if timeout >= 0 {
		expired = time.After(time.Duration(timeout) * time.Millisecond)
	}
	select {
	case <-p.woken:
	case <-expired:
	}
	return nil
}

// wake ends the current wait or the next, from any goroutine.
func (p *poller) wake() {
	select {
	case p.woken <- struct{}{}:
	default:
	}
}

func (p *poller) yield() {}

func (p *poller) close() {}
