package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"
	"reflect"
	"slices"
)

// rows is a result for database/sql. Its totals and its extremes are further result sets.
type rows struct {
	result *Result
	header *Block
	reader reader

	ended      bool     // the server has sent everything, or has failed
	later      []*Block // the result sets to come, which are the result's
	columns    []func(row int) any
	row, count int
}

func newRows(result *Result, reader reader) (driver.Rows, error) {
	header, err := result.Header()
	if err == io.EOF {
		header, err = &Block{}, nil
	}
	r := &rows{result: result, header: header, reader: reader}
	for name := range result.scanAs {
		if err == nil && !slices.Contains(header.names(), name) {
			err = fmt.Errorf("ScanAs names the column %q, which the result does not have", name)
		}
	}
	if err != nil {
		header.Release()
		result.Close()
		return nil, err
	}
	return r, nil
}

func (r *rows) Columns() []string { return r.header.names() }

func (r *rows) ColumnTypeDatabaseTypeName(index int) string { return r.header.Column(index).Type() }

func (r *rows) ColumnTypeScanType(index int) reflect.Type {
	if goType := r.result.scanAs[r.header.Name(index)]; goType != nil {
		return goType
	}
	goType, _ := r.reader.scanType(r.header.Column(index))
	return goType
}

func (r *rows) ColumnTypeNullable(index int) (nullable, ok bool) {
	column := r.header.Column(index)
	if column.Layout() == LayoutDictionary {
		column = column.Child(0)
	}
	return column.Layout() == LayoutNullable || column.Layout() == LayoutVariant, true
}

// ColumnTypePrecisionScale looks through Nullable and Array. A time's precision is its digits after the point.
func (r *rows) ColumnTypePrecisionScale(index int) (precision, scale int64, ok bool) {
	for columnType := C.chn_column_type(r.header.Column(index).live()); ; columnType = C.chn_type_child(columnType, 0) {
		scale = int64(C.chn_type_number(columnType, C.CHN_TYPE_SCALE))
		switch C.chn_type_kind(columnType) {
		case C.CHN_KIND_NULLABLE, C.CHN_KIND_LOW_CARDINALITY, C.CHN_KIND_ARRAY, C.CHN_KIND_SIMPLE_AGGREGATE_FUNCTION:
		case C.CHN_KIND_DECIMAL:
			return int64(C.chn_type_number(columnType, C.CHN_TYPE_PRECISION)), scale, true
		case C.CHN_KIND_DATETIME64, C.CHN_KIND_TIME64:
			return scale, 0, true
		default:
			return 0, 0, false
		}
	}
}

func (r *rows) Next(values []driver.Value) error {
	for r.row == r.count {
		if err := r.fetch(); err != nil {
			return err
		}
	}
	for i, column := range r.columns {
		values[i] = column(r.row)
	}
	r.row++
	return nil
}

func (r *rows) fetch() error {
	block, err := r.nextBlock()
	if err != nil {
		return err
	}
	defer block.Release()
	return r.load(block)
}

func (r *rows) nextBlock() (*Block, error) {
	if r.ended {
		return nil, io.EOF
	}
	block, err := r.result.Next()
	r.ended = err != nil
	if err == io.EOF {
		r.later = slices.DeleteFunc([]*Block{r.result.Totals(), r.result.Extremes()}, func(b *Block) bool { return b == nil })
	}
	return block, err
}

func (r *rows) load(block *Block) error {
	columns := make([]func(int) any, block.Columns())
	for i := range columns {
		var err error
		if goType := r.result.scanAs[block.Name(i)]; goType != nil {
			columns[i], err = r.scanAs(block.Column(i), goType)
		} else {
			columns[i], err = r.reader.anys(block.Column(i), nil)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", block.Name(i), err)
		}
	}
	r.columns, r.row, r.count = columns, 0, block.Rows()
	return nil
}

// scanAs gives nil for a NULL, whatever the type.
func (r *rows) scanAs(c Column, goType reflect.Type) (func(int) any, error) {
	if goType.Kind() != reflect.Pointer {
		goType = reflect.PointerTo(goType)
	}
	// Scan would call this type's own method on a value that has been through it already.
	if has[sql.Scanner](goType.Elem()) {
		return reader{}.anys(c, nil)
	}
	return r.reader.anysOf(c, goType, true, nil)
}

func (r *rows) HasNextResultSet() bool { return len(r.later) != 0 }

func (r *rows) NextResultSet() error {
	for {
		block, err := r.nextBlock()
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
		block.Release()
	}
	if len(r.later) == 0 {
		return io.EOF
	}
	block := r.later[0]
	r.later = r.later[1:]
	return r.load(block)
}

// Close waits briefly for the end, since QueryRow closes after one row, and a query that is cancelled costs
// the pool its connection.
func (r *rows) Close() error {
	defer r.header.Release()
	defer r.result.Close()
	if r.ended {
		return nil
	}
	return r.result.awaitEnd()
}
