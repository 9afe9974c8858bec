package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"io"
	"iter"
	"reflect"
	"time"
)

// Result is a running query. Close it; before its end, that cancels the query.
type Result struct {
	handle    *C.chn_result
	operation *operation

	totals, extremes *Block
	scanAs           map[string]reflect.Type
}

// Progress is what the server has done so far.
type Progress struct {
	ReadRows, ReadBytes, TotalRowsToRead, WrittenRows uint64
	// InsertedRows is WrittenRows without those of materialized views, once an insert has succeeded.
	InsertedRows uint64
}

// Query sends a query. The server's errors come from the result, and ctx covers all of its reading.
func (c *Conn) Query(ctx context.Context, sql string, options ...QueryOption) (*Result, error) {
	q, err := newQuery(fromSQL(sql), optionsOf(ctx), options)
	if err != nil {
		return nil, err
	}
	defer q.free()
	var handle *C.chn_result
	operation, err := c.start(ctx, q,
		func(query *C.chn_query, cancel *C.chn_cancel, e errorOut) C.chn_status {
			return C.chn_conn_start_query(c.handle, query, cancel, &handle, e)
		})
	if err != nil {
		return nil, err
	}
	return &Result{handle: handle, operation: operation, scanAs: q.scanAs}, nil
}

// Header returns the columns, with no rows, or io.EOF for a statement that has no result.
func (r *Result) Header() (*Block, error) {
	return r.block(func(block **C.chn_block, e errorOut) C.chn_status {
		return C.chn_result_header(r.handle, block, e)
	})
}

// Next returns the next block, for the caller to release, or io.EOF once the server has confirmed the end.
func (r *Result) Next() (*Block, error) {
	const wanted = C.CHN_EVENT_DATA | C.CHN_EVENT_TOTALS | C.CHN_EVENT_EXTREMES
	for {
		var event C.chn_event
		block, err := r.block(func(block **C.chn_block, e errorOut) C.chn_status {
			return C.chn_result_next(r.handle, wanted, &event, block, e)
		})
		switch {
		case err != nil || event == C.CHN_EVENT_DATA:
			return block, err
		case event == C.CHN_EVENT_TOTALS:
			r.totals.Release()
			r.totals = block
		default:
			r.extremes.Release()
			r.extremes = block
		}
	}
}

// Totals returns the row of WITH TOTALS once the blocks have been read, or nil. Close releases it.
func (r *Result) Totals() *Block { return r.totals }

// Extremes returns the least and the greatest row under the setting extremes, likewise.
func (r *Result) Extremes() *Block { return r.extremes }

// The end of a result follows its last rows at once, so this is only ever spent on one that has more.
const patienceForEnd = 100 * time.Millisecond

// awaitEnd gives the result a moment to end by itself, and returns its error if it fails. It gives up if more
// rows come.
func (r *Result) awaitEnd() error {
	if r.operation.ctx.Err() != nil {
		return nil
	}
	deadline := time.Now().Add(patienceForEnd)
	defer time.AfterFunc(patienceForEnd, r.operation.conn.poller.wake).Stop()
	block, err := r.block(func(block **C.chn_block, e errorOut) C.chn_status {
		status := C.chn_result_next_block(r.handle, block, e)
		if status == C.CHN_AGAIN && !time.Now().Before(deadline) {
			return C.CHN_DONE
		}
		return status
	})
	block.Release()
	if err == io.EOF {
		return nil
	}
	return err
}

// Blocks ranges over the blocks, and ends after an error. Each is released after its turn, unless retained.
func (r *Result) Blocks() iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		for more := true; more; {
			block, err := r.Next()
			if err == io.EOF {
				return
			}
			more = yield(block, err) && err == nil
			block.Release()
		}
	}
}

// Progress is as of the last block.
func (r *Result) Progress() Progress {
	number := func(which C.int32_t) uint64 { return uint64(C.chn_result_number(r.handle, which)) }
	return Progress{
		ReadRows:        number(C.CHN_RESULT_READ_ROWS),
		ReadBytes:       number(C.CHN_RESULT_READ_BYTES),
		TotalRowsToRead: number(C.CHN_RESULT_TOTAL_ROWS_TO_READ),
		InsertedRows:    number(C.CHN_RESULT_INSERTED_ROWS),
		WrittenRows:     number(C.CHN_RESULT_WRITTEN_ROWS),
	}
}

// TimeZone is the zone of columns that name none.
func (r *Result) TimeZone() string {
	return sizedText(func(size *C.size_t) *C.char { return C.chn_result_text(r.handle, C.CHN_RESULT_TIME_ZONE, size) })
}

// Close frees the connection for its next operation. It never waits.
func (r *Result) Close() {
	r.totals.Release()
	r.extremes.Release()
	C.chn_result_free(r.handle)
	r.handle = nil
	r.operation.end()
}

func (r *Result) block(step func(**C.chn_block, errorOut) C.chn_status) (*Block, error) {
	var handle *C.chn_block
	if err := r.operation.drive(func(e errorOut) C.chn_status { return step(&handle, e) }); err != nil {
		return nil, err
	}
	if handle == nil {
		return nil, io.EOF
	}
	return &Block{handle}, nil
}
