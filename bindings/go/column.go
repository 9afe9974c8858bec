package chnative

// #include "getters.h"
import "C"

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Layout says how a column lies in memory, and so which accessor it has.
type Layout int32

const (
	LayoutFixed      Layout = C.CHN_LAYOUT_FIXED      // Values
	LayoutString     Layout = C.CHN_LAYOUT_STRING     // Column.Strings
	LayoutNullable   Layout = C.CHN_LAYOUT_NULLABLE   // Column.Nulls; one child with a value for each row
	LayoutArray      Layout = C.CHN_LAYOUT_ARRAY      // Column.Offsets; one child with the elements
	LayoutTuple      Layout = C.CHN_LAYOUT_TUPLE      // one child for each element
	LayoutDictionary Layout = C.CHN_LAYOUT_DICTIONARY // Indexes; one child with the keys
	LayoutVariant    Layout = C.CHN_LAYOUT_VARIANT    // Column.Variants; one child for each type
	LayoutObject     Layout = C.CHN_LAYOUT_OBJECT     // one child for each path, and a last with all others
)

// NullDiscriminator marks a NULL among a column's Variants.
const NullDiscriminator = ^uint32(0)

// Column is a column of a block. Its accessors lend whole buffers, which must not be changed.
type Column struct {
	block  *Block
	handle *C.chn_column
}

// live is nil once the block has been released, which makes any call fail harmlessly.
func (c Column) live() *C.chn_column {
	if c.block == nil || c.block.handle == nil {
		return nil
	}
	return c.handle
}

// Rows returns the number of rows.
func (c Column) Rows() int { return int(C.chn_column_rows(c.live())) }

// Type returns the type, as the server spells it.
func (c Column) Type() string { return typeText(C.chn_column_type(c.live()), C.CHN_TYPE_NAME) }

func (c Column) kind() C.chn_kind { return C.chn_type_kind(storedType(C.chn_column_type(c.live()))) }

// Layout returns the layout. JSON that was sent as text has that of strings.
func (c Column) Layout() Layout { return Layout(C.chn_column_layout(c.live())) }

// Width returns the bytes of a fixed-width value or of a dictionary index.
func (c Column) Width() int { return int(C.chn_column_width(c.live())) }

// Children returns the number of children.
func (c Column) Children() int { return int(C.chn_column_child_count(c.live())) }

// Child returns the child at a position.
func (c Column) Child(index int) Column {
	return Column{c.block, C.chn_column_child(c.live(), C.size_t(index))}
}

// ChildName returns a child's JSON path, or its name in a Tuple.
func (c Column) ChildName(index int) string {
	return sizedText(func(size *C.size_t) *C.char { return C.chn_column_child_name(c.live(), C.size_t(index), size) })
}

// Value is what a fixed-width value can be seen as. The arrays are its raw bytes.
type Value interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int8 | ~int16 | ~int32 | ~int64 | ~float32 | ~float64 |
		~[16]byte | ~[32]byte
}

// Values lends one value a row. Dates, times, Decimals and Enums are their integers. UUIDs are copied, into
// the order of their text.
func Values[T Value](c Column) ([]T, error) {
	values, err := c.values(int(reflect.TypeFor[T]().Size()))
	if err == nil {
		err = checkMeaning[T](C.chn_column_type(c.live()))
	}
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*T)(values), c.Rows()), nil
}

// Bytes lends the values of any fixed-width type, such as FixedString: Width bytes a row.
func (c Column) Bytes() ([]byte, error) {
	values, err := c.values(c.Width())
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(values), c.Rows()*c.Width()), nil
}

func (c Column) values(width int) (values unsafe.Pointer, err error) {
	if c.kind() == C.CHN_KIND_UUID && width == c.Width() {
		uuids, err := getCells[[16]byte](c, C.GET_UUID, nil)
		return unsafe.Pointer(unsafe.SliceData(uuids)), err
	}
	err = check(func(e errorOut) C.chn_status { return C.chn_column_values(c.live(), C.size_t(width), &values, e) })
	return values, err
}

// Strings are the strings of a column: row i is Bytes[Offsets[i]:Offsets[i+1]].
type Strings struct {
	Offsets []uint64
	Bytes   []byte
}

// At lends the string of a row.
func (s Strings) At(row int) []byte { return s.Bytes[s.Offsets[row]:s.Offsets[row+1]:s.Offsets[row+1]] }

// Strings lends one string a row.
func (c Column) Strings() (Strings, error) {
	var offsets *C.uint64_t
	var bytes *C.char
	err := check(func(e errorOut) C.chn_status { return C.chn_column_strings(c.live(), &offsets, &bytes, e) })
	if err != nil {
		return Strings{}, err
	}
	bounds := unsafe.Slice((*uint64)(offsets), c.Rows()+1)
	return Strings{bounds, unsafe.Slice((*byte)(unsafe.Pointer(bytes)), bounds[len(bounds)-1])}, nil
}

// Nulls lends one byte a row, nonzero for NULL.
func (c Column) Nulls() ([]uint8, error) {
	var nulls *C.uint8_t
	if err := check(func(e errorOut) C.chn_status { return C.chn_column_nulls(c.live(), &nulls, e) }); err != nil {
		return nil, err
	}
	return unsafe.Slice((*uint8)(nulls), c.Rows()), nil
}

// Offsets lends an array's bounds: row i is the child's rows from offsets[i] up to offsets[i+1].
func (c Column) Offsets() ([]uint64, error) {
	var offsets *C.uint64_t
	if err := check(func(e errorOut) C.chn_status { return C.chn_column_offsets(c.live(), &offsets, e) }); err != nil {
		return nil, err
	}
	return unsafe.Slice((*uint64)(offsets), c.Rows()+1), nil
}

// Indexes lends a dictionary's rows in its child. T must be Width bytes wide, which varies by block.
func Indexes[T uint8 | uint16 | uint32 | uint64](c Column) ([]T, error) {
	var indexes unsafe.Pointer
	err := check(func(e errorOut) C.chn_status {
		return C.chn_column_indexes(c.live(), C.size_t(unsafe.Sizeof(T(0))), &indexes, e)
	})
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*T)(indexes), c.Rows()), nil
}

// Variants lends, for each row, its child (or NullDiscriminator) and its row there.
func (c Column) Variants() (discriminators, positions []uint32, err error) {
	var children, rows *C.uint32_t
	err = check(func(e errorOut) C.chn_status { return C.chn_column_variants(c.live(), &children, &rows, e) })
	if err != nil {
		return nil, nil, err
	}
	return unsafe.Slice((*uint32)(children), c.Rows()), unsafe.Slice((*uint32)(rows), c.Rows()), nil
}

func typeText(columnType *C.chn_type, which C.int32_t) string {
	return sizedText(func(size *C.size_t) *C.char { return C.chn_type_text(columnType, which, size) })
}

func storedType(columnType *C.chn_type) *C.chn_type {
	for C.chn_type_kind(columnType) == C.CHN_KIND_SIMPLE_AGGREGATE_FUNCTION {
		columnType = C.chn_type_child(columnType, 0)
	}
	return columnType
}

// checkMeaning fails if T would give the values of this type another meaning, as float64 would UInt64's.
func checkMeaning[T Value](columnType *C.chn_type) error {
	element := reflect.TypeFor[T]()
	suits := element.Kind() == reflect.Array
	switch sample := reflect.Zero(element); C.chn_type_number(columnType, C.CHN_TYPE_STORAGE) {
	case 0:
		return nil
	case C.CHN_STORAGE_UNSIGNED:
		suits = suits || sample.CanUint()
	case C.CHN_STORAGE_SIGNED:
		suits = suits || sample.CanInt()
	case C.CHN_STORAGE_FLOAT:
		suits = suits || sample.CanFloat()
	}
	if !suits {
		return fmt.Errorf("values of %q are not %v", typeText(columnType, C.CHN_TYPE_NAME), element)
	}
	return nil
}
