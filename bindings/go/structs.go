//go:build cgo

package chnative

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
)

// Select runs a query and ranges over its rows as Rows does. The arguments are those of Args.
func Select[T any](ctx context.Context, conn *Conn, sql string, arguments ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		result, err := conn.Query(ctx, sql, Args(arguments...))
		if err != nil {
			yield(*new(T), err)
			return
		}
		defer result.Close()
		Rows[T](result)(yield)
	}
}

// Rows ranges over a result's rows, and ends after an error. The values are the caller's to keep.
//
// T is a struct with a field for each column, found by its `ch` tag, its `db` tag or its name. For a result
// of one column, T may be that column's value.
func Rows[T any](result *Result) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := yieldRows(result, yield); err != nil {
			yield(*new(T), err)
		}
	}
}

func yieldRows[T any](result *Result, yield func(T, error) bool) error {
	header, err := result.Header()
	if err == io.EOF {
		return nil
	}
	if err != nil {
		return err
	}
	defer header.Release()
	fields, err := resultFields(reflect.TypeFor[T](), header.names())
	if err != nil {
		return err
	}
	var rows []T
	for block, err := range result.Blocks() {
		if err != nil {
			return err
		}
		clear(rows)
		rows = slices.Grow(rows[:0], block.Rows())[:block.Rows()]
		if err := readRows(block, cellsOf(reflect.ValueOf(rows)), fields); err != nil {
			return err
		}
		for _, row := range rows {
			if !yield(row, nil) {
				return nil
			}
		}
	}
	return nil
}

// ReadBlock copies a block, such as a result's totals, into rows as Rows does.
func ReadBlock[T any](block *Block) ([]T, error) {
	if block == nil || block.handle == nil {
		return nil, errors.New("there is no block to read")
	}
	fields, err := resultFields(reflect.TypeFor[T](), block.names())
	if err != nil {
		return nil, err
	}
	rows := make([]T, block.Rows())
	if err := readRows(block, cellsOf(reflect.ValueOf(rows)), fields); err != nil {
		return nil, err
	}
	return rows, nil
}

func resultFields(row reflect.Type, columns []string) ([]field, error) {
	if len(columns) == 1 && !isRecord(row) {
		return []field{{goType: row}}, nil
	}
	if row.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a row of %d columns needs a struct, not a %v", len(columns), row)
	}
	fields, err := fieldsOf(row)
	if err != nil {
		return nil, err
	}
	return fieldsFor(row, fields, columns)
}

func readRows(block *Block, rows cells, fields []field) error {
	for i, field := range fields {
		if err := (reader{jsonAsMaps: true}).read(block.Column(i), rows.part(field.goType, field.offset), nil); err != nil {
			return fmt.Errorf("column %q: %w", block.Name(i), err)
		}
	}
	return nil
}

// InsertRows inserts structs, or pointers to them, whose fields are matched to columns as in Rows. The other
// columns get their defaults. Every row is checked before one is sent.
func InsertRows[T any](ctx context.Context, conn *Conn, table string, rows []T, options ...QueryOption) error {
	insert, err := startStructs(ctx, conn, table, reflect.TypeFor[T](), options)
	if err != nil {
		return err
	}
	defer insert.Close()
	all := reflect.ValueOf(rows)
	for i := range rows {
		if err := insert.record(all.Index(i)); err != nil {
			return err
		}
		if insert.rows.builder.tapeIsFull() || i == len(rows)-1 {
			if err := insert.play(); err != nil {
				return err
			}
		}
	}
	return insert.Finish()
}

// InsertSeq is InsertRows for a stream of any length. It sends blocks as they fill, so after a failure the
// earlier ones may have been stored.
func InsertSeq[T any](ctx context.Context, conn *Conn, table string, rows iter.Seq[T], options ...QueryOption) error {
	insert, err := startStructs(ctx, conn, table, reflect.TypeFor[T](), options)
	if err != nil {
		return err
	}
	defer insert.Close()
	var row T
	current := reflect.ValueOf(&row).Elem()
	// Rows cross into C many at a time, but those of a slow source must not wait for company.
	var hasWaited atomic.Bool
	timer := time.AfterFunc(longestTapeWait, func() { hasWaited.Store(true) })
	defer timer.Stop()
	for row = range rows {
		if err := insert.record(current); err != nil {
			return err
		}
		if hasWaited.Load() {
			hasWaited.Store(false)
			timer.Reset(longestTapeWait)
		} else if !insert.rows.builder.tapeIsFull() {
			continue
		}
		if err := insert.play(); err != nil {
			return err
		}
		if err := insert.rows.send(insert.Insert); err != nil {
			return err
		}
	}
	if err := insert.play(); err != nil {
		return err
	}
	return insert.Finish()
}

const longestTapeWait = 50 * time.Millisecond

type structInsert struct {
	*Insert
	fields   [][]int // for each column, the index of its field, or nil for its default
	encoders []encoder
	values   []reflect.Value
	held     unsafe.Pointer // the row whose fields the values refer to
}

func startStructs(ctx context.Context, conn *Conn, table string, row reflect.Type, options []QueryOption) (*structInsert, error) {
	if row.Kind() == reflect.Pointer {
		row = row.Elem()
	}
	if row.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a row must be a struct, not a %v", row)
	}
	fields, err := fieldsOf(row)
	if err != nil {
		return nil, err
	}
	// Only the table can tell how it spells the column of a field with no tag.
	var columns []string
	if !slices.ContainsFunc(fields, func(f field) bool { return !f.tagged }) {
		for _, f := range fields {
			columns = append(columns, f.name)
		}
	}
	insert, err := conn.Insert(ctx, table, columns, options...)
	if err != nil {
		return nil, err
	}
	if err := insert.beginRows(); err != nil {
		insert.Close()
		return nil, err
	}
	positions := matchFields(fields, insert.rows.builder.names)
	started := &structInsert{Insert: insert, fields: make([][]int, len(positions))}
	matched := make([]bool, len(fields))
	for column, position := range positions {
		goType := reflect.TypeFor[Default]()
		if position >= 0 {
			started.fields[column], matched[position] = fields[position].index, true
			goType = fields[position].goType
		}
		started.values = append(started.values, reflect.ValueOf(Default{}))
		started.encoders = append(started.encoders, insert.rows.builder.target(column).encoderFor(goType))
	}
	if stray := slices.Index(matched, false); stray >= 0 {
		insert.Close()
		return nil, fmt.Errorf("%s has no column for the field %s of %v; the tag `ch:\"-\"` leaves a field out",
			table, fields[stray].name, row)
	}
	return started, nil
}

func (s *structInsert) record(row reflect.Value) error {
	if row = reflect.Indirect(row); !row.IsValid() {
		return fmt.Errorf("row %d is nil", s.rows.builder.nextRow())
	}
	if address := row.Addr().UnsafePointer(); address != s.held {
		s.held = address
		s.hold(row)
	}
	builder := s.rows.builder
	for column, encode := range s.encoders {
		if err := encode(&builder.tape, s.values[column]); err != nil {
			return builder.refuseRow(column, err)
		}
	}
	builder.endRow()
	return nil
}

func (s *structInsert) hold(row reflect.Value) {
	for column, index := range s.fields {
		if len(index) == 1 {
			s.values[column] = row.Field(index[0])
		} else if index != nil {
			s.values[column] = row.FieldByIndex(index)
		}
	}
}

func (s *structInsert) play() error {
	if err := s.rows.builder.play(); err != nil {
		return err
	}
	return s.rows.cutIfDue()
}
