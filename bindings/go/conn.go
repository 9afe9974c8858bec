package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"net"
	"strings"
)

// Conn is a connection. It runs one operation at a time, on one goroutine at a time.
type Conn struct {
	handle *C.chn_conn
	poller *poller
	remote net.Conn // from a DialFunc
}

// Connect connects to a URL and logs in.
func Connect(ctx context.Context, url string) (*Conn, error) { return Dial(ctx, url, nil) }

// Dial is Connect through the caller's own dialer, unless that is nil. TLS runs on top if the URL asks for it.
func Dial(ctx context.Context, url string, dial DialFunc) (*Conn, error) {
	options, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	defer C.chn_options_free(options)
	conn, err := newConn(func(conn **C.chn_conn, e errorOut) C.chn_status { return C.chn_conn_new(options, conn, e) })
	if err != nil {
		return nil, err
	}
	if dial != nil {
		remote, err := dial.dial(ctx, options)
		if err == nil {
			err = conn.relay(remote)
		}
		if err != nil {
			conn.Close()
			return nil, err
		}
	}
	return conn.connect(ctx)
}

// parseURL reads a + after the ? as a space, which is how Go's url.Values writes one.
func parseURL(url string) (*C.chn_options, error) {
	if address, query, found := strings.Cut(url, "?"); found {
		url = address + "?" + strings.ReplaceAll(query, "+", "%20")
	}
	text, err := terminated(url, "the URL")
	if err != nil {
		return nil, err
	}
	var options *C.chn_options
	err = check(func(e errorOut) C.chn_status { return C.chn_options_new(text, &options, e) })
	return options, err
}

func newConn(create func(**C.chn_conn, errorOut) C.chn_status) (*Conn, error) {
	poller, err := newPoller()
	if err != nil {
		return nil, err
	}
	var handle *C.chn_conn
	err = check(func(e errorOut) C.chn_status { return create(&handle, e) })
	conn := &Conn{handle: handle, poller: poller}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// connect closes the connection if it fails.
func (c *Conn) connect(ctx context.Context) (*Conn, error) {
	err := c.run(ctx, func(cancel *C.chn_cancel, e errorOut) C.chn_status { return C.chn_conn_connect(c.handle, cancel, e) })
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// IsClosed says whether the connection has been closed or is lost, with no round trip.
func (c *Conn) IsClosed() bool { return C.chn_conn_status(c.handle) == C.CHN_CONN_LOST }

func (c *Conn) isReusable() bool { return C.chn_conn_reusable(c.handle) != 0 }

// start begins an operation with a query, by `send`.
func (c *Conn) start(ctx context.Context, q *query, send func(*C.chn_query, *C.chn_cancel, errorOut) C.chn_status) (*operation, error) {
	operation, err := c.begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := operation.drive(func(e errorOut) C.chn_status { return send(q.handle, operation.cancel, e) }); err != nil {
		operation.end()
		return nil, err
	}
	return operation, nil
}

// run is for an operation of one call.
func (c *Conn) run(ctx context.Context, step func(*C.chn_cancel, errorOut) C.chn_status) error {
	operation, err := c.begin(ctx)
	if err != nil {
		return err
	}
	defer operation.end()
	return operation.drive(func(e errorOut) C.chn_status { return step(operation.cancel, e) })
}

// Ping checks that the server answers.
func (c *Conn) Ping(ctx context.Context) error {
	return c.run(ctx, func(cancel *C.chn_cancel, e errorOut) C.chn_status {
		return C.chn_conn_ping(c.handle, cancel, e)
	})
}

// Exec runs a statement to its end, drops any rows, and returns what the server did.
func (c *Conn) Exec(ctx context.Context, sql string, options ...QueryOption) (Progress, error) {
	result, err := c.Query(ctx, sql, options...)
	if err != nil {
		return Progress{}, err
	}
	defer result.Close()
	for _, err := range result.Blocks() {
		if err != nil {
			return Progress{}, err
		}
	}
	return result.Progress(), nil
}

// Close closes the connection or, if it is a pool's, gives it back. Blocks stay valid.
func (c *Conn) Close() {
	C.chn_conn_free(c.handle)
	c.handle = nil
	c.poller.close()
	if c.remote != nil {
		_ = c.remote.Close() // fails only the second time
	}
}

// Pool holds connections for any number of goroutines. Its size and timeouts are options in the URL.
type Pool struct{ handle *C.chn_pool }

// NewPool opens no connection yet.
func NewPool(url string) (*Pool, error) {
	options, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	defer C.chn_options_free(options)
	var handle *C.chn_pool
	if err := check(func(e errorOut) C.chn_status { return C.chn_pool_new(options, &handle, e) }); err != nil {
		return nil, err
	}
	return &Pool{handle}, nil
}

// Acquire waits for a place in the pool. Closing the connection gives it back.
func (p *Pool) Acquire(ctx context.Context) (*Conn, error) {
	conn, err := newConn(func(conn **C.chn_conn, e errorOut) C.chn_status { return C.chn_pool_acquire(p.handle, conn, e) })
	if err != nil {
		return nil, err
	}
	return conn.connect(ctx)
}

// Close closes the idle connections; those in use go on. It must not run beside Acquire.
func (p *Pool) Close() {
	C.chn_pool_free(p.handle)
	p.handle = nil
}
