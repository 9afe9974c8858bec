package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"errors"
)

// operation ties the calls of one query, insert, ping or connect to a context.
type operation struct {
	conn   *Conn
	ctx    context.Context
	cancel *C.chn_cancel
	stop   func() bool
}

func (c *Conn) begin(ctx context.Context) (*operation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	C.chn_conn_set_wait(c.handle, 0)
	// A token costs two descriptors, and a step in every wait.
	if ctx.Done() == nil {
		return &operation{c, ctx, nil, func() bool { return false }}, nil
	}
	var cancel *C.chn_cancel
	if err := check(func(e errorOut) C.chn_status { return C.chn_cancel_new(&cancel, e) }); err != nil {
		return nil, err
	}
	// A reference of its own, since the function may still run after the operation has ended.
	C.chn_cancel_retain(cancel)
	stop := context.AfterFunc(ctx, func() {
		C.chn_cancel_fire(cancel)
		C.chn_cancel_free(cancel)
		c.poller.wake()
	})
	return &operation{c, ctx, cancel, stop}, nil
}

// drive repeats a call until it no longer gives CHN_AGAIN.
func (o *operation) drive(step func(errorOut) C.chn_status) error {
	for {
		o.conn.poller.yield()
		status, err := call(step)
		if status == C.CHN_ERR_CANCELLED && o.ctx.Err() != nil {
			failure := err.(*Error)
			failure.ended = o.ctx.Err()
			failure.Message = failure.ended.Error() + ": " + failure.Message
		}
		if status != C.CHN_AGAIN {
			return err
		}
		if o.conn.handle == nil {
			return errors.New("the connection is closed")
		}
		if err := o.conn.poller.wait(o.conn.handle); err != nil {
			return err
		}
	}
}

func (o *operation) end() {
	if o.stop() {
		C.chn_cancel_free(o.cancel)
	}
	C.chn_cancel_free(o.cancel)
	o.cancel = nil
}
