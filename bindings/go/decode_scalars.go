package chnative

// #include "getters.h"
import "C"

import (
	"encoding"
	"fmt"
	"math"
	"net"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

func getCells[T any](c Column, getter C.int32_t, skip mask) ([]T, error) {
	values := make([]T, c.Rows())
	return values, check(func(e errorOut) C.chn_status {
		return C.get_cells(c.live(), getter, (*C.uint8_t)(unsafe.SliceData(skip)), unsafe.Pointer(unsafe.SliceData(values)), e)
	})
}

// convertCells gets each cell as a T, which the library converts and checks, and has set store it.
func convertCells[T any](c Column, getter C.int32_t, to cells, skip mask, set func(row int, value T) error) error {
	values, err := getCells[T](c, getter, skip)
	if err != nil {
		return err
	}
	return to.each(skip, func(row int) error { return set(row, values[row]) })
}

func storeCells[T any](c Column, getter C.int32_t, to cells, skip mask) error {
	return convertCells(c, getter, to, skip, func(row int, value T) error {
		*cell[T](to, row) = value
		return nil
	})
}

// sameInGo holds the kinds whose values lie in a column as they do in Go.
var sameInGo = map[C.chn_kind]struct {
	goType reflect.Type
	copy   func(Column, cells) error
}{
	C.CHN_KIND_UINT8: {reflect.TypeFor[uint8](), copyCells[uint8]}, C.CHN_KIND_INT8: {reflect.TypeFor[int8](), copyCells[int8]},
	C.CHN_KIND_UINT16: {reflect.TypeFor[uint16](), copyCells[uint16]}, C.CHN_KIND_INT16: {reflect.TypeFor[int16](), copyCells[int16]},
	C.CHN_KIND_UINT32: {reflect.TypeFor[uint32](), copyCells[uint32]}, C.CHN_KIND_INT32: {reflect.TypeFor[int32](), copyCells[int32]},
	C.CHN_KIND_UINT64: {reflect.TypeFor[uint64](), copyCells[uint64]}, C.CHN_KIND_INT64: {reflect.TypeFor[int64](), copyCells[int64]},
	C.CHN_KIND_FLOAT32:  {reflect.TypeFor[float32](), copyCells[float32]},
	C.CHN_KIND_FLOAT64:  {reflect.TypeFor[float64](), copyCells[float64]},
	C.CHN_KIND_INTERVAL: {reflect.TypeFor[int64](), copyCells[int64]},
}

func copyCells[T Value](c Column, to cells) error {
	values, err := Values[T](c)
	for row, value := range values {
		*cell[T](to, row) = value
	}
	return err
}

// readScalars reads a column that has no NULLs into a type that has no parts.
func readScalars(c Column, to cells, skip mask) error {
	kind, goType := c.kind(), to.goType
	form := formOf(kind)
	isText := form == stringForm || form == enumForm
	isLength := kind == C.CHN_KIND_TIME || kind == C.CHN_KIND_TIME64 || kind == C.CHN_KIND_INTERVAL
	isNumber := plainTypeNames[goType.Kind()] != "" && goType.Kind() != reflect.String
	switch {
	case goType == timeType && !isText:
		return readTimes(c, to, skip)
	case goType == durationType && isLength:
		return storeCells[time.Duration](c, C.GET_NANOSECONDS, to, skip)
	case kind == C.CHN_KIND_UUID && isSixteenBytes(goType):
		return storeCells[[16]byte](c, C.GET_UUID, to, skip)
	case has[encoding.TextUnmarshaler](goType) && (isText || !isNumber):
		return convertTexts(c, to, skip, func(row int, text []byte) error {
			err := pointerTo(to.value(row)).(encoding.TextUnmarshaler).UnmarshalText(text)
			if goType == ipType && kind == C.CHN_KIND_IPV4 {
				*cell[net.IP](to, row) = cell[net.IP](to, row).To4()
			}
			return err
		})
	case has[encoding.BinaryUnmarshaler](goType) && form == stringForm:
		return convertTexts(c, to, skip, func(row int, bytes []byte) error {
			return pointerTo(to.value(row)).(encoding.BinaryUnmarshaler).UnmarshalBinary(bytes)
		})
	case isNumber:
		return readNumbers(c, to, skip)
	case goType.Kind() == reflect.String:
		return withTexts(c, skip, func(texts Strings) error {
			copyStrings(texts, to)
			return nil
		})
	case isBytes(goType) && goType.Kind() == reflect.Slice:
		return convertTexts(c, to, skip, func(row int, bytes []byte) error {
			*cell[[]byte](to, row) = bytes
			return nil
		})
	case isBytes(goType) && form == stringForm:
		return convertTexts(c, to, skip, func(row int, bytes []byte) error {
			if len(bytes) != goType.Len() {
				return fmt.Errorf("%d bytes do not fit a %v", len(bytes), goType)
			}
			copy(to.value(row).Bytes(), bytes)
			return nil
		})
	}
	return cannotRead(c, goType)
}

func cannotRead(c Column, goType reflect.Type) error {
	return fmt.Errorf("%s cannot be read into a %v", c.Type(), goType)
}

func readNumbers(c Column, to cells, skip mask) error {
	if same, ok := sameInGo[c.kind()]; ok && same.goType.Kind() == to.goType.Kind() {
		return same.copy(c, to)
	}
	tooLarge := func(value any) error { return fmt.Errorf("%v is out of range for %v", value, to.goType) }
	switch sample := reflect.Zero(to.goType); {
	case sample.CanInt():
		return convertCells(c, C.GET_INT, to, skip, func(row int, value int64) error {
			if sample.OverflowInt(value) {
				return tooLarge(value)
			}
			to.value(row).SetInt(value)
			return nil
		})
	case sample.CanUint():
		return convertCells(c, C.GET_UINT, to, skip, func(row int, value uint64) error {
			if sample.OverflowUint(value) {
				return tooLarge(value)
			}
			to.value(row).SetUint(value)
			return nil
		})
	case sample.CanFloat():
		return convertCells(c, C.GET_DOUBLE, to, skip, func(row int, value float64) error {
			if sample.OverflowFloat(value) && !math.IsInf(value, 0) {
				return tooLarge(value)
			}
			to.value(row).SetFloat(value)
			return nil
		})
	}
	isBool := c.kind() == C.CHN_KIND_BOOL
	return convertCells(c, C.GET_UINT, to, skip, func(row int, value uint64) error {
		if value > 1 && !isBool {
			return tooLarge(value)
		}
		*cell[bool](to, row) = value != 0
		return nil
	})
}

// locations holds the zones that Go has rules for, by name.
var locations sync.Map

// locationOf is nil for a zone that only the library knows, such as Fixed/UTC+05:30:00.
func locationOf(name string) *time.Location {
	if known, ok := locations.Load(name); ok {
		return known.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err == nil {
		locations.Store(name, location)
	}
	return location
}

func readTimes(c Column, to cells, skip mask) error {
	if formOf(c.kind()) != timeForm {
		return cannotRead(c, timeType)
	}
	name := sizedText(func(size *C.size_t) *C.char { return C.chn_column_time_zone(c.live(), size) })
	named, fixed := locationOf(name), map[C.int32_t]*time.Location{}
	return convertCells(c, C.GET_TIME, to, skip, func(row int, value C.cell_time) error {
		location := named
		if value.utc_offset == C.CHN_NO_ZONE {
			location = time.UTC
		} else if named == nil {
			if location = fixed[value.utc_offset]; location == nil {
				location = time.FixedZone(name, int(value.utc_offset))
				fixed[value.utc_offset] = location
			}
		}
		moment := time.Unix(int64(value.seconds), int64(value.nanoseconds)).In(location)
		// The first moment of the year 1 must not pass for an unset time when it is inserted again.
		if moment == (time.Time{}) {
			moment = moment.In(time.FixedZone("UTC", 0))
		}
		*cell[time.Time](to, row) = moment
		return nil
	})
}

// withTexts lends each cell's text for the time of a call.
func withTexts(c Column, skip mask, use func(Strings) error) error {
	style := C.int32_t(C.CHN_TEXT_RAW)
	switch form := formOf(c.kind()); {
	case c.Layout() == LayoutString:
		texts, err := c.Strings()
		if err != nil {
			return err
		}
		return use(texts)
	case form == enumForm && skip != nil:
		return withLabels(c, skip, use)
	case form == documentForm:
		style |= C.CHN_TEXT_EXACT
	}
	var formatter *C.chn_formatter
	if err := check(func(e errorOut) C.chn_status { return C.chn_formatter_new(style, nil, nil, &formatter, e) }); err != nil {
		return err
	}
	defer C.chn_formatter_free(formatter)
	block, err := newBlock(func(block **C.chn_block, e errorOut) C.chn_status {
		return C.chn_formatter_column(formatter, c.live(), block, e)
	})
	if err != nil {
		return err
	}
	defer block.Release()
	return withTexts(block.Column(0), nil, use)
}

// withLabels is for an Enum under NULLs, where it holds numbers that need have no label.
func withLabels(c Column, skip mask, use func(Strings) error) error {
	values, err := getCells[int64](c, C.GET_INT, skip)
	if err != nil {
		return err
	}
	labels, texts := map[int64]string{}, Strings{Offsets: make([]uint64, 1, len(values)+1)}
	for row, value := range values {
		label, known := labels[value]
		if !known && !skip.has(row) {
			var size C.size_t
			text := C.chn_type_enum_label(storedType(C.chn_column_type(c.live())), C.int32_t(value), &size)
			if text == nil {
				return fmt.Errorf("%d is not a value of %s", value, c.Type())
			}
			label = C.GoStringN(text, C.int(size))
			labels[value] = label
		}
		texts.Bytes = append(texts.Bytes, label...)
		texts.Offsets = append(texts.Offsets, uint64(len(texts.Bytes)))
	}
	return use(texts)
}

// convertTexts gives set a copy of each text, which it may keep.
func convertTexts(c Column, to cells, skip mask, set func(row int, text []byte) error) error {
	return withTexts(c, skip, func(texts Strings) error {
		return to.each(skip, func(row int) error { return set(row, append([]byte{}, texts.At(row)...)) })
	})
}

// Neighbouring strings share one allocation of about this size, which is all that keeping one holds on to.
const sharedStringBytes = 4096

func copyStrings(texts Strings, to cells) {
	offsets := texts.Offsets
	for row := 0; row < to.count; {
		start, last := offsets[row], row+1
		for last < to.count && offsets[last+1]-start <= sharedStringBytes {
			last++
		}
		shared := string(texts.Bytes[start:offsets[last]])
		for ; row < last; row++ {
			*cell[string](to, row) = shared[offsets[row]-start : offsets[row+1]-start]
		}
	}
}
