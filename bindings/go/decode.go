package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
)

// decoder copies a column into a Go slice with one element a row, for database/sql.
type decoder struct {
	defaultZone string
	zones       map[string]*time.Location
}

func (d *decoder) decode(c Column) (rows reflect.Value, err error) {
	switch c.Layout() {
	case LayoutFixed:
		return d.fixed(c)
	case LayoutString:
		return copyStrings(c)
	case LayoutObject:
		return texts(c)
	}
	children := make([]reflect.Value, c.Children())
	isMap := C.chn_type_kind(storedType(C.chn_column_type(c.live()))) == C.CHN_KIND_MAP
	parent := c
	if isMap {
		parent, children = c.Child(0), make([]reflect.Value, 2)
	}
	for i := range children {
		if children[i], err = d.decode(parent.Child(i)); err != nil {
			return rows, err
		}
	}
	switch layout := c.Layout(); {
	case isMap:
		return maps(c, children[0], children[1])
	case layout == LayoutNullable:
		return pointers(c, children[0])
	case layout == LayoutArray:
		return arrays(c, children[0])
	case layout == LayoutDictionary:
		return gather(c, children[0])
	case layout == LayoutVariant:
		return variants(c, children)
	}
	return tuples(c.Rows(), children), nil
}

func (d *decoder) fixed(c Column) (reflect.Value, error) {
	columnType := storedType(C.chn_column_type(c.live()))
	switch kind := C.chn_type_kind(columnType); kind {
	case C.CHN_KIND_NOTHING:
		return reflect.ValueOf(make([]any, c.Rows())), nil
	case C.CHN_KIND_BOOL:
		return convert(c, func(value uint8) bool { return value != 0 })
	case C.CHN_KIND_BFLOAT16:
		return convert(c, func(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) })
	case C.CHN_KIND_DATE:
		return convert(c, func(days uint16) time.Time { return midnight(int64(days)) })
	case C.CHN_KIND_DATE32:
		return convert(c, func(days int32) time.Time { return midnight(int64(days)) })
	case C.CHN_KIND_DATETIME, C.CHN_KIND_DATETIME64:
		return d.moments(c, columnType)
	default:
		if copier, ok := copiers[kind]; ok {
			return copier(c)
		}
		return texts(c)
	}
}

var copiers = map[C.chn_kind]func(Column) (reflect.Value, error){
	C.CHN_KIND_UINT8: copyValues[uint8], C.CHN_KIND_INT8: copyValues[int8],
	C.CHN_KIND_UINT16: copyValues[uint16], C.CHN_KIND_INT16: copyValues[int16],
	C.CHN_KIND_UINT32: copyValues[uint32], C.CHN_KIND_INT32: copyValues[int32],
	C.CHN_KIND_UINT64: copyValues[uint64], C.CHN_KIND_INT64: copyValues[int64],
	C.CHN_KIND_FLOAT32: copyValues[float32], C.CHN_KIND_FLOAT64: copyValues[float64],
	C.CHN_KIND_INTERVAL: copyValues[int64],
}

func copyValues[T Value](c Column) (reflect.Value, error) {
	values, err := Values[T](c)
	return reflect.ValueOf(slices.Clone(values)), err
}

func convert[T Value, U any](c Column, each func(T) U) (reflect.Value, error) {
	values, err := Values[T](c)
	rows := make([]U, len(values))
	for row, value := range values {
		rows[row] = each(value)
	}
	return reflect.ValueOf(rows), err
}

func midnight(days int64) time.Time { return time.Unix(days*24*60*60, 0).UTC() }

func (d *decoder) moments(c Column, columnType *C.chn_type) (reflect.Value, error) {
	name := cmp.Or(typeText(columnType, C.CHN_TYPE_TIME_ZONE), d.defaultZone)
	zone, known := d.zones[name]
	if !known {
		var err error
		if zone, err = time.LoadLocation(name); err != nil {
			return reflect.Value{}, fmt.Errorf("%w; import time/tzdata if this machine has no zone rules", err)
		}
		d.zones[name] = zone
	}
	if c.Width() == 4 {
		return convert(c, func(seconds uint32) time.Time { return time.Unix(int64(seconds), 0).In(zone) })
	}
	perSecond := int64(math.Pow10(int(C.chn_type_number(columnType, C.CHN_TYPE_SCALE))))
	return convert(c, func(ticks int64) time.Time {
		return time.Unix(ticks/perSecond, ticks%perSecond*(int64(time.Second)/perSecond)).In(zone)
	})
}

func copyStrings(c Column) (reflect.Value, error) {
	strings, err := c.Strings()
	if err != nil {
		return reflect.Value{}, err
	}
	rows := make([]string, c.Rows())
	for row := range rows {
		rows[row] = string(strings.At(row))
	}
	return reflect.ValueOf(rows), nil
}

// texts is for the types that Go has no value for.
func texts(c Column) (reflect.Value, error) {
	var formatter *C.chn_formatter
	err := check(func(e errorOut) C.chn_status { return C.chn_formatter_new(C.CHN_TEXT_RAW, nil, nil, &formatter, e) })
	if err != nil {
		return reflect.Value{}, err
	}
	defer C.chn_formatter_free(formatter)
	block, err := newBlock(func(block **C.chn_block, e errorOut) C.chn_status {
		return C.chn_formatter_column(formatter, c.live(), block, e)
	})
	if err != nil {
		return reflect.Value{}, err
	}
	defer block.Release()
	return copyStrings(block.Column(0))
}

func makeRows(element reflect.Type, count int) reflect.Value {
	return reflect.MakeSlice(reflect.SliceOf(element), count, count)
}

func pointers(c Column, values reflect.Value) (reflect.Value, error) {
	nulls, err := c.Nulls()
	rows := makeRows(reflect.PointerTo(values.Type().Elem()), len(nulls))
	for row, null := range nulls {
		if null == 0 {
			rows.Index(row).Set(values.Index(row).Addr())
		}
	}
	return rows, err
}

func arrays(c Column, elements reflect.Value) (reflect.Value, error) {
	offsets, err := c.Offsets()
	rows := makeRows(elements.Type(), c.Rows())
	for row := range len(offsets) - 1 {
		rows.Index(row).Set(elements.Slice3(int(offsets[row]), int(offsets[row+1]), int(offsets[row+1])))
	}
	return rows, err
}

// maps gives pairs where Go cannot hash the keys. Of a repeated key the first counts, as on the server.
func maps(c Column, keys, values reflect.Value) (reflect.Value, error) {
	key := keys.Type().Elem()
	if !key.Comparable() || key.Kind() == reflect.Interface {
		return arrays(c, tuples(keys.Len(), []reflect.Value{keys, values}))
	}
	offsets, err := c.Offsets()
	rows := makeRows(reflect.MapOf(key, values.Type().Elem()), c.Rows())
	for row := range len(offsets) - 1 {
		entries := reflect.MakeMap(rows.Type().Elem())
		for entry := int(offsets[row+1]) - 1; entry >= int(offsets[row]); entry-- {
			entries.SetMapIndex(keys.Index(entry), values.Index(entry))
		}
		rows.Index(row).Set(entries)
	}
	return rows, err
}

func tuples(count int, elements []reflect.Value) reflect.Value {
	rows := make([][]any, count)
	for row := range rows {
		rows[row] = make([]any, len(elements))
		for i, element := range elements {
			rows[row][i] = cell(element, row)
		}
	}
	return reflect.ValueOf(rows)
}

func gather(c Column, keys reflect.Value) (reflect.Value, error) {
	switch c.Width() {
	case 1:
		return gatherBy[uint8](c, keys)
	case 2:
		return gatherBy[uint16](c, keys)
	case 4:
		return gatherBy[uint32](c, keys)
	}
	return gatherBy[uint64](c, keys)
}

func gatherBy[T uint8 | uint16 | uint32 | uint64](c Column, keys reflect.Value) (reflect.Value, error) {
	indexes, err := Indexes[T](c)
	rows := makeRows(keys.Type().Elem(), len(indexes))
	for row, index := range indexes {
		rows.Index(row).Set(keys.Index(int(index)))
	}
	return rows, err
}

func variants(c Column, children []reflect.Value) (reflect.Value, error) {
	discriminators, positions, err := c.Variants()
	rows := make([]any, len(discriminators))
	for row, child := range discriminators {
		if child != NullDiscriminator {
			rows[row] = cell(children[child], int(positions[row]))
		}
	}
	return reflect.ValueOf(rows), err
}

// cell gives one row, with a Nullable as its value or nil.
func cell(rows reflect.Value, row int) any {
	value := rows.Index(row)
	if value.Kind() == reflect.Pointer {
		if value.IsNil() {
			return nil
		}
		value = value.Elem()
	}
	return value.Interface()
}
