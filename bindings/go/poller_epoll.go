//go:build linux && !chnative_no_epoll

package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// poller parks a goroutine until a connection is worth calling again. Go's own poller takes neither a
// borrowed descriptor nor a wait for two directions at once, so it watches an epoll set that holds ours.
type poller struct {
	set   int
	file  *os.File
	raw   syscall.RawConn
	woken atomic.Bool

	watched watch
	yielded time.Time
}

// In a stream the next bytes are microseconds away, and parking would cost more than reading them. So after
// a short wait, calls may block for this long.
const streamPatienceMs = 4

type watch struct {
	generation C.uint64_t
	descriptor C.int32_t
	wants      C.int32_t
}

func newPoller() (*poller, error) {
	set, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	// Go polls only a descriptor that is non-blocking when it is wrapped.
	err = syscall.SetNonblock(set, true)
	file := os.NewFile(uintptr(set), "chnative")
	raw, rawErr := file.SyscallConn()
	if err = errors.Join(err, rawErr); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &poller{set: set, file: file, raw: raw, watched: watch{descriptor: -1}}, nil
}

func (p *poller) wait(conn *C.chn_conn) error {
	var next watch
	var timeout C.int64_t
	next.generation = C.chn_conn_watch(conn, &next.descriptor, &next.wants, &timeout)
	if timeout == 0 {
		return nil
	}
	if err := p.arm(next); err != nil {
		return err
	}
	start := time.Now()
	defer func() {
		patience := C.int64_t(0)
		if time.Since(start) < time.Millisecond {
			patience = streamPatienceMs
		}
		C.chn_conn_set_wait(conn, patience)
	}()

	var deadline time.Time
	if timeout > 0 {
		deadline = start.Add(time.Duration(timeout) * time.Millisecond)
	}
	if err := p.file.SetReadDeadline(deadline); err != nil {
		return err
	}
	if p.woken.Swap(false) {
		return nil
	}
	err := p.raw.Read(p.ready)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return err
}

// yield keeps a stream that never parks from being preempted, after which Go's monitor thread would wake
// every 20 µs for a while.
func (p *poller) yield() {
	if time.Since(p.yielded) > 3*time.Millisecond {
		runtime.Gosched()
		p.yielded = time.Now()
	}
}

func (p *poller) ready(uintptr) bool {
	var events [1]syscall.EpollEvent
	count, _ := syscall.EpollWait(p.set, events[:], 0)
	return count != 0
}

// arm asks for one event. A standing watch would wake Go's poller for every packet of a stream.
func (p *poller) arm(next watch) error {
	change := syscall.EPOLL_CTL_MOD
	if next != p.watched {
		// This fails harmlessly if the old descriptor has been closed, which takes it out of the set.
		_ = syscall.EpollCtl(p.set, syscall.EPOLL_CTL_DEL, int(p.watched.descriptor), nil)
		p.watched, change = next, syscall.EPOLL_CTL_ADD
	}
	if next.descriptor < 0 {
		return nil
	}
	event := syscall.EpollEvent{Events: syscall.EPOLLONESHOT}
	if next.wants&C.CHN_WANT_READ != 0 {
		event.Events |= syscall.EPOLLIN
	}
	if next.wants&C.CHN_WANT_WRITE != 0 {
		event.Events |= syscall.EPOLLOUT
	}
	return os.NewSyscallError("epoll_ctl", syscall.EpollCtl(p.set, change, int(next.descriptor), &event))
}

// wake ends the current wait or the next, from any goroutine.
func (p *poller) wake() {
	p.woken.Store(true)
	_ = p.file.SetReadDeadline(time.Unix(1, 0)) // fails only once the connection is closed
}

func (p *poller) close() {
	_ = p.file.Close() // fails only the second time
}
