package chnative

// #include <chnative/chnative.h>
import "C"

import "context"

// Conn is a connection. It runs one operation at a time, on one goroutine at a time.
type Conn struct {
	handle *C.chn_conn
	poller *poller
	lost   bool
}

// Connect connects to a URL and logs in.
func Connect(ctx context.Context, url string) (*Conn, error) {
	options, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	defer C.chn_options_free(options)
	return open(ctx, func(conn **C.chn_conn, e errorOut) C.chn_status { return C.chn_conn_new(options, conn, e) })
}

func parseURL(url string) (*C.chn_options, error) {
	text, err := terminated(url, "the URL")
	if err != nil {
		return nil, err
	}
	var options *C.chn_options
	err = check(func(e errorOut) C.chn_status { return C.chn_options_new(text, &options, e) })
	return options, err
}

func open(ctx context.Context, create func(**C.chn_conn, errorOut) C.chn_status) (*Conn, error) {
	poller, err := newPoller()
	if err != nil {
		return nil, err
	}
	var handle *C.chn_conn
	err = check(func(e errorOut) C.chn_status { return create(&handle, e) })
	conn := &Conn{handle: handle, poller: poller}
	if err == nil {
		err = conn.run(ctx, func(cancel *C.chn_cancel, e errorOut) C.chn_status {
			return C.chn_conn_connect(handle, cancel, e)
		})
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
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
	_ = c.poller.file.Close() // fails only the second time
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
	return open(ctx, func(conn **C.chn_conn, e errorOut) C.chn_status { return C.chn_pool_acquire(p.handle, conn, e) })
}

// Close closes the idle connections; those in use go on. It must not run beside Acquire.
func (p *Pool) Close() {
	C.chn_pool_free(p.handle)
	p.handle = nil
}
