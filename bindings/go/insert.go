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
}

// Insert starts an insert into some columns of a table, or with none into all. The names are quoted for you.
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
	var handle *C.chn_insert
	operation, err := c.start(ctx, create, options,
		func(query *C.chn_query, cancel *C.chn_cancel, e errorOut) C.chn_status {
			return C.chn_conn_start_insert(c.handle, query, cancel, &handle, e)
		})
	if err != nil {
		return nil, err
	}
	return &Insert{handle, operation}, nil
}

// Header returns the columns that each block must have, for the caller to release.
func (i *Insert) Header() (*Block, error) {
	return (&Result{C.chn_insert_result(i.handle), i.operation}).Header()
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

// Write sends a block, which stays the caller's. One whose names or types differ from the header's is refused.
func (i *Insert) Write(block *Block) error {
	return i.operation.drive(func(e errorOut) C.chn_status { return C.chn_insert_write(i.handle, block.handle, e) })
}

// Finish ends the rows, and waits for the server to confirm them.
func (i *Insert) Finish() error {
	err := i.operation.drive(func(e errorOut) C.chn_status { return C.chn_insert_finish(i.handle, e) })
	i.Close()
	return err
}

// Close aborts an unfinished insert, which closes the connection. Blocks already sent may have been stored.
func (i *Insert) Close() {
	C.chn_insert_free(i.handle)
	i.handle = nil
	i.operation.end()
}
