package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"database/sql"
	"fmt"
	"reflect"
	"unsafe"
)

// reader copies columns into Go values of any type that can hold them.
type reader struct {
	choose     func(ColumnType) reflect.Type // may be nil
	nested     bool                          // within an array, a map or a tuple
	inDocument bool
	jsonAsMaps bool // and not as text
}

func (r reader) inside() reader {
	r.nested = true
	return r
}

// read fills a cell for each of the column's rows. What it leaves in the skipped ones has no meaning.
func (r reader) read(c Column, to cells, skip mask) error {
	goType := to.goType
	switch {
	case to.count == 0:
		return nil
	case goType.Kind() == reflect.Interface:
		return r.readAnys(c, to, skip)
	case goType == reflect.TypeFor[Variant]() && c.Layout() != LayoutVariant:
		return cannotRead(c, goType)
	case has[sql.Scanner](goType) && !needsNoScanner(c, goType):
		value, err := reader{}.anys(c, skip)
		if err != nil {
			return err
		}
		return to.each(skip, func(row int) error { return pointerTo(to.value(row)).(sql.Scanner).Scan(value(row)) })
	}

	nulls, err := nullsOf(c)
	if err != nil {
		return err
	}
	if goType.Kind() == reflect.Pointer {
		return r.readPointers(c, to, skip.or(nulls))
	}
	if nulls != nil && goType.Kind() != reflect.Slice && goType.Kind() != reflect.Map {
		for row, null := range nulls {
			if null != 0 && !skip.has(row) {
				return fmt.Errorf("NULL cannot be read into a %v; use a pointer", goType)
			}
		}
	}
	return r.readPresent(c, to, skip.or(nulls))
}

// needsNoScanner holds where going through text would only be slower, or would lose the types of JSON paths.
func needsNoScanner(c Column, goType reflect.Type) bool {
	return goType == jsonType || isUUID(goType) && c.kind() == C.CHN_KIND_UUID
}

// readPresent needs every NULL to be skipped.
func (r reader) readPresent(c Column, to cells, skip mask) error {
	goKind := to.goType.Kind()
	switch layout := c.Layout(); {
	case c.kind() == C.CHN_KIND_NOTHING:
		return nil
	case layout == LayoutNullable:
		return r.read(c.Child(0), to, skip)
	case layout == LayoutDictionary:
		return r.readDictionary(c, to, skip)
	case layout == LayoutVariant:
		return r.readVariants(c, to, skip)
	case goKind == reflect.String:
		return readScalars(c, to, skip)
	case layout == LayoutArray && goKind == reflect.Map && c.kind() == C.CHN_KIND_MAP:
		return r.inside().readMaps(c, to, skip)
	case layout == LayoutArray:
		return r.inside().readArrays(c, to, skip)
	case layout == LayoutTuple:
		return r.inside().readTuples(c, to, skip)
	case c.kind() == C.CHN_KIND_JSON && !isBytes(to.goType), to.goType == jsonType:
		return r.readDocuments(c, to, skip)
	}
	return readScalars(c, to, skip)
}

// nullsOf is nil for a column that cannot hold NULL.
func nullsOf(c Column) (mask, error) {
	var nulls mask
	switch layout := c.Layout(); {
	case layout == LayoutNullable:
		return c.Nulls()
	case layout == LayoutDictionary && c.Child(0).Layout() == LayoutNullable:
		keys, err := c.Child(0).Nulls()
		if err != nil {
			return nil, err
		}
		nulls = make(mask, c.Rows())
		return nulls, eachIndex(c, func(row, key int) { nulls[row] = keys[key] })
	case layout == LayoutVariant:
		discriminators, _, err := c.Variants()
		nulls = make(mask, len(discriminators))
		for row, discriminator := range discriminators {
			if discriminator == NullDiscriminator {
				nulls[row] = 1
			}
		}
		return nulls, err
	}
	return nil, nil
}

func (r reader) readPointers(c Column, to cells, skip mask) error {
	if c.Layout() == LayoutNullable {
		c = c.Child(0)
	}
	values := newCells(to.goType.Elem(), to.count)
	for row := range to.count {
		if !skip.has(row) {
			*cell[unsafe.Pointer](to, row) = values.address(row)
		}
	}
	return r.read(c, values, skip)
}

func eachIndex(c Column, visit func(row, key int)) error {
	switch c.Width() {
	case 1:
		return eachIndexOf[uint8](c, visit)
	case 2:
		return eachIndexOf[uint16](c, visit)
	case 4:
		return eachIndexOf[uint32](c, visit)
	}
	return eachIndexOf[uint64](c, visit)
}

func eachIndexOf[T uint8 | uint16 | uint32 | uint64](c Column, visit func(row, key int)) error {
	indexes, err := Indexes[T](c)
	for row, index := range indexes {
		visit(row, int(index))
	}
	return err
}

func (r reader) readDictionary(c Column, to cells, skip mask) error {
	keys := newCells(to.goType, c.Child(0).Rows())
	// A dictionary holds its type's default even if no row does, and that need not convert.
	unused := make(mask, keys.count)
	for key := range unused {
		unused[key] = 1
	}
	err := eachIndex(c, func(row, key int) {
		if !skip.has(row) {
			unused[key] = 0
		}
	})
	if err != nil {
		return err
	}
	if err := r.read(c.Child(0), keys, unused); err != nil {
		return err
	}
	return eachIndex(c, to.copier(keys))
}

func (r reader) readVariants(c Column, to cells, skip mask) error {
	discriminators, positions, err := c.Variants()
	if err != nil {
		return err
	}
	copiers := make([]func(row, position int), c.Children())
	for i := range copiers {
		values := newCells(to.goType, c.Child(i).Rows())
		if err := r.read(c.Child(i), values, nil); err != nil {
			return err
		}
		copiers[i] = to.copier(values)
	}
	return to.each(skip, func(row int) error {
		copiers[discriminators[row]](row, int(positions[row]))
		return nil
	})
}

func (r reader) readNew(c Column, goType reflect.Type, skip mask) (cells, error) {
	values := newCells(goType, c.Rows())
	return values, r.read(c, values, skip)
}

func (r reader) readArrays(c Column, to cells, skip mask) error {
	goKind := to.goType.Kind()
	if goKind != reflect.Slice && goKind != reflect.Array {
		return cannotRead(c, to.goType)
	}
	offsets, err := c.Offsets()
	if err != nil {
		return err
	}
	elements, err := r.readNew(c.Child(0), to.goType.Elem(), nil)
	if err != nil {
		return err
	}
	return to.each(skip, func(row int) error {
		start, end := int(offsets[row]), int(offsets[row+1])
		if goKind == reflect.Slice {
			to.setSlice(row, elements, start, end)
			return nil
		}
		if end-start != to.goType.Len() {
			return fmt.Errorf("%d elements do not fit a %v", end-start, to.goType)
		}
		for i := range end - start {
			to.value(row).Index(i).Set(elements.value(start + i))
		}
		return nil
	})
}

// readMaps keeps the first value of a repeated key, as the server does.
func (r reader) readMaps(c Column, to cells, skip mask) error {
	offsets, err := c.Offsets()
	if err != nil {
		return err
	}
	keys, err := r.readNew(c.Child(0).Child(0), to.goType.Key(), nil)
	if err != nil {
		return err
	}
	values, err := r.readNew(c.Child(0).Child(1), to.goType.Elem(), nil)
	if err != nil {
		return err
	}
	// The commonest map is spared the cost of reflection.
	if keys.goType == stringType && values.goType == stringType {
		return to.each(skip, func(row int) error {
			entries := make(map[string]string, offsets[row+1]-offsets[row])
			for entry := int(offsets[row+1]) - 1; entry >= int(offsets[row]); entry-- {
				entries[*cell[string](keys, entry)] = *cell[string](values, entry)
			}
			*cell[map[string]string](to, row) = entries
			return nil
		})
	}
	return to.each(skip, func(row int) error {
		entries := reflect.MakeMapWithSize(to.goType, int(offsets[row+1]-offsets[row]))
		for entry := int(offsets[row+1]) - 1; entry >= int(offsets[row]); entry-- {
			key := keys.value(entry)
			if !key.Comparable() {
				return cannotRead(c, to.goType)
			}
			entries.SetMapIndex(key, values.value(entry))
		}
		to.value(row).Set(entries)
		return nil
	})
}

// childNames is empty for a tuple with no names.
func childNames(c Column) (names []string) {
	for i := range c.Children() {
		if name := c.ChildName(i); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (r reader) readTuples(c Column, to cells, skip mask) error {
	goType, size := to.goType, c.Children()
	parts := make([]cells, size)
	switch kind := goType.Kind(); {
	case kind == reflect.Map && goType.Key() == stringType && len(childNames(c)) == size:
		return r.readNamedTuples(c, to, skip)
	case kind == reflect.Struct:
		fields, err := tupleFields(goType, childNames(c))
		if err != nil {
			return err
		}
		if len(fields) != size {
			return cannotRead(c, goType)
		}
		for i, field := range fields {
			parts[i] = to.part(field.goType, field.offset)
		}
	case kind == reflect.Array && goType.Len() == size:
		for i := range parts {
			parts[i] = to.part(goType.Elem(), uintptr(i)*goType.Elem().Size())
		}
	case kind == reflect.Slice:
		elements := newCells(goType.Elem(), to.count*size)
		for i := range parts {
			parts[i] = cells{elements.goType, elements.address(i), elements.stride * uintptr(size), to.count}
		}
		for row := range to.count {
			if !skip.has(row) {
				to.setSlice(row, elements, row*size, (row+1)*size)
			}
		}
	default:
		return cannotRead(c, goType)
	}
	for i, part := range parts {
		if err := r.read(c.Child(i), part, skip); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) readNamedTuples(c Column, to cells, skip mask) error {
	names := childNames(c)
	elements := make([]cells, len(names))
	for i := range elements {
		var err error
		if elements[i], err = r.readNew(c.Child(i), to.goType.Elem(), skip); err != nil {
			return err
		}
	}
	return to.each(skip, func(row int) error {
		entries := reflect.MakeMapWithSize(to.goType, len(names))
		for i, name := range names {
			entries.SetMapIndex(reflect.ValueOf(name), elements[i].value(row))
		}
		to.value(row).Set(entries)
		return nil
	})
}
