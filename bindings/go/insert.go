package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"runtime"
	"unsafe"
)

// Insert is a running insert. Only Finish completes it. Close it; before Finish, that aborts it.
type Insert struct {
	handle    *C.chn_insert
	operation *operation
	rows      *batch // from the first Append on
}

// Insert starts an insert into some columns of `table` or `database.table`, or with none into all. The names
// are quoted for you.
func (c *Conn) Insert(ctx context.Context, table string, columns []string, options ...QueryOption) (*Insert, error) {
	name, err := terminated(table, "the table's name")
	if err != nil {
		return nil, err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	names, sizes := make([]*C.char, len(columns)), make([]C.size_t, len(columns))
	for i, column := range columns {
		names[i], sizes[i] = textData(column+"\x00"), C.size_t(len(column))
		pinner.Pin(names[i])
	}
	return c.startInsert(ctx, options, func(query **C.chn_query, e errorOut) C.chn_status {
		firstName, firstSize := unsafe.SliceData(names), unsafe.SliceData(sizes)
		return C.chn_query_new_insert(nil, name, firstName, firstSize, C.size_t(len(columns)), query, e)
	})
}

// InsertSQL starts an insert from SQL that has no data of its own.
func (c *Conn) InsertSQL(ctx context.Context, sql string, options ...QueryOption) (*Insert, error) {
	return c.startInsert(ctx, options, fromSQL(sql))
}

func (c *Conn) startInsert(ctx context.Context, options []QueryOption, create queryMaker) (*Insert, error) {
	q, err := newQuery(create, optionsOf(ctx), options)
	if err != nil {
		return nil, err
	}
	defer q.free()
	var handle *C.chn_insert
	operation, err := c.start(ctx, q,
		func(query *C.chn_query, cancel *C.chn_cancel, e errorOut) C.chn_status {
			return C.chn_conn_start_insert(c.handle, query, cancel, &handle, e)
		})
	if err != nil {
		return nil, err
	}
	return &Insert{handle: handle, operation: operation}, nil
}

// Header returns the columns that each block must have, for the caller to release.
func (i *Insert) Header() (*Block, error) {
	return (&Result{handle: C.chn_insert_result(i.handle), operation: i.operation}).Header()
}

// NewBuilder returns a builder for the insert's columns.
func (i *Insert) NewBuilder() (*Builder, error) {
	header, err := i.Header()
	if err != nil {
		return nil, err
	}
	defer header.Release()
	return NewBuilder(header)
}

func (i *Insert) beginRows() error {
	if i.rows != nil {
		return nil
	}
	builder, err := i.NewBuilder()
	if err == nil {
		i.rows = &batch{builder: builder}
	}
	return err
}

// Append adds a row, with a value for each column, and sends the rows so far when they make a block. A row
// that does not fit is refused, and the insert can go on.
func (i *Insert) Append(values ...any) error {
	if err := i.beginRows(); err != nil {
		return err
	}
	if err := i.rows.builder.Append(values...); err != nil {
		return err
	}
	if err := i.rows.cutIfDue(); err != nil {
		return err
	}
	return i.rows.send(i)
}

func (i *Insert) flush() error {
	if i.rows == nil {
		return nil
	}
	if err := i.rows.cut(); err != nil {
		return err
	}
	return i.rows.send(i)
}

// Write sends a block, which stays the caller's. It must have the header's names, in any order. Columns of
// other types are converted as rows would be.
func (i *Insert) Write(block *Block) error {
	if err := i.flush(); err != nil {
		return err
	}
	return i.write(block)
}

func (i *Insert) write(block *Block) error {
	return i.operation.drive(func(e errorOut) C.chn_status { return C.chn_insert_write(i.handle, block.handle, e) })
}

// WriteResult writes the remaining blocks of another connection's result. No value passes through Go.
func (i *Insert) WriteResult(result *Result) error {
	for block, err := range result.Blocks() {
		if err == nil {
			err = i.Write(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Finish ends the rows, and waits for the server to confirm them.
func (i *Insert) Finish() error {
	defer i.Close()
	if err := i.flush(); err != nil {
		return err
	}
	return i.operation.drive(func(e errorOut) C.chn_status { return C.chn_insert_finish(i.handle, e) })
}

// FinishReturning is Finish for an insert with a RETURNING clause, or with the option Returning. The result
// has what that returned, and does not keep the connection busy.
func (i *Insert) FinishReturning() (*Result, error) {
	defer i.Close()
	if err := i.flush(); err != nil {
		return nil, err
	}
	operation, err := i.operation.conn.begin(i.operation.ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{operation: operation}
	err = i.operation.drive(func(e errorOut) C.chn_status { return C.chn_insert_returned(i.handle, &result.handle, e) })
	if err != nil {
		result.Close()
		return nil, err
	}
	return result, nil
}

// Close aborts an unfinished insert. Once it has sent blocks, that closes the connection, and they may have
// been stored.
func (i *Insert) Close() {
	if i.rows != nil {
		i.rows.close()
		i.rows = nil
	}
	C.chn_insert_free(i.handle)
	i.handle = nil
	i.operation.end()
}
