//go:build cgo

package chnative

import (
	"reflect"
	"unsafe"
)

// cells are the places that a column's rows are read into: the elements of a slice, or one field of each
// struct in it. They start as zeros. Writing to them in place spares each cell the cost of reflection.
type cells struct {
	goType reflect.Type
	first  unsafe.Pointer
	stride uintptr
	count  int
}

func newCells(goType reflect.Type, count int) cells {
	return cellsOf(reflect.MakeSlice(reflect.SliceOf(goType), count, count))
}

func cellsOf(slice reflect.Value) cells {
	element := slice.Type().Elem()
	return cells{element, slice.UnsafePointer(), element.Size(), slice.Len()}
}

// part is the value at one offset within each cell.
func (c cells) part(goType reflect.Type, offset uintptr) cells {
	if c.count != 0 {
		c.first = unsafe.Add(c.first, offset)
	}
	c.goType = goType
	return c
}

func (c cells) address(row int) unsafe.Pointer { return unsafe.Add(c.first, uintptr(row)*c.stride) }

func (c cells) value(row int) reflect.Value { return reflect.NewAt(c.goType, c.address(row)).Elem() }

// cell is for a T that lies in memory as the cells' type does.
func cell[T any](c cells, row int) *T { return (*T)(c.address(row)) }

// setSlice makes a row's slice the elements from start up to end. Appending to it leaves the next row's alone.
func (c cells) setSlice(row int, elements cells, start, end int) {
	type sliceHeader struct {
		data             unsafe.Pointer
		length, capacity int
	}
	// A pointer just past the last element would be one to another object.
	if start == end {
		start, end = 0, 0
	}
	*cell[sliceHeader](c, row) = sliceHeader{elements.address(start), end - start, end - start}
}

// copier returns a function that sets a row to one of the source's.
func (c cells) copier(source cells) func(row, sourceRow int) {
	if c.goType.Kind() == reflect.String {
		return func(row, sourceRow int) { *cell[string](c, row) = *cell[string](source, sourceRow) }
	}
	return func(row, sourceRow int) { c.value(row).Set(source.value(sourceRow)) }
}

// mask has a nonzero byte for each row that holds no value to read, such as one under a NULL. It may be nil.
type mask []uint8

func (m mask) has(row int) bool { return m != nil && m[row] != 0 }

func (m mask) or(other mask) mask {
	if m == nil {
		return other
	}
	if other == nil {
		return m
	}
	both := make(mask, len(m))
	for row := range both {
		both[row] = m[row] | other[row]
	}
	return both
}

// each visits the rows that are not skipped, up to the first error.
func (c cells) each(skip mask, visit func(row int) error) error {
	for row := range c.count {
		if !skip.has(row) {
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}
