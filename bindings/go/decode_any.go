package chnative

// #include <chnative/chnative.h>
import "C"

import "reflect"

// ColumnType describes a column, or a part of one, to Driver.ScanType.
type ColumnType struct {
	// Name is the type as the server spells it.
	Name string
	// Elements are the names of a Tuple's elements, if it has any.
	Elements []string
	// Nested says that the value lies in an array, a map or a tuple.
	Nested bool
	// Default is the Go type that it is read as unless another is chosen.
	Default reflect.Type
}

// scanType is the Go type that a column's values take when the caller has named none.
func (r reader) scanType(c Column) (goType reflect.Type, chosen bool) {
	goType = r.defaultScanType(c)
	if r.choose == nil {
		return goType, false
	}
	described := ColumnType{typeText(storedType(C.chn_column_type(c.live())), C.CHN_TYPE_NAME), nil, r.nested, goType}
	if c.Layout() == LayoutTuple {
		described.Elements = childNames(c)
	}
	if other := r.choose(described); other != nil {
		return other, true
	}
	return goType, false
}

func (r reader) defaultScanType(c Column) reflect.Type {
	typeOf := func(r reader, c Column) reflect.Type {
		goType, _ := r.scanType(c)
		return goType
	}
	kind := c.kind()
	switch layout := c.Layout(); {
	case layout == LayoutNullable:
		goType := typeOf(r, c.Child(0))
		if goType.Kind() == reflect.Pointer {
			return goType
		}
		return reflect.PointerTo(goType)
	case layout == LayoutDictionary:
		return typeOf(r, c.Child(0))
	case kind == C.CHN_KIND_MAP:
		// A key is compared, so a chosen type that Go would compare by its address will not do.
		key := typeOf(r.inside(), c.Child(0).Child(0))
		if !isKeyType(key) {
			key = typeOf(reader{nested: true}, c.Child(0).Child(0))
		}
		if !isKeyType(key) {
			return reflect.TypeFor[[][]any]()
		}
		return reflect.MapOf(key, typeOf(r.inside(), c.Child(0).Child(1)))
	case layout == LayoutArray:
		return reflect.SliceOf(typeOf(r.inside(), c.Child(0)))
	case layout == LayoutTuple:
		return reflect.TypeFor[[]any]()
	case layout == LayoutVariant, kind == C.CHN_KIND_NOTHING:
		return anyType
	case kind == C.CHN_KIND_JSON && r.jsonAsMaps:
		return documentType
	case kind == C.CHN_KIND_JSON && !r.nested:
		// Scan converts this both to a string and to a json.RawMessage.
		return reflect.TypeFor[[]byte]()
	case kind == C.CHN_KIND_BOOL:
		return reflect.TypeFor[bool]()
	case kind == C.CHN_KIND_BFLOAT16:
		return reflect.TypeFor[float32]()
	case formOf(kind) == timeForm:
		return timeType
	}
	if same, ok := sameInGo[kind]; ok {
		return same.goType
	}
	return stringType
}

func isKeyType(goType reflect.Type) bool {
	return plainTypeNames[goType.Kind()] != "" || goType == timeType || goType == addrType || isUUID(goType)
}

// anys reads a column as its scan type, and returns a function that gives a row's value, or nil for NULL.
func (r reader) anys(c Column, skip mask) (func(row int) any, error) {
	goType, chosen := r.scanType(c)
	switch {
	case c.Layout() == LayoutVariant && goType == anyType:
		return r.variantAnys(c)
	case goType == anyType:
		return func(int) any { return nil }, nil
	}
	return r.anysOf(c, goType, !chosen, skip)
}

// anysOf gives, for a pointer type, what the pointers point to if it is to follow them.
func (r reader) anysOf(c Column, goType reflect.Type, followPointers bool, skip mask) (func(row int) any, error) {
	values := reflect.MakeSlice(reflect.SliceOf(goType), c.Rows(), c.Rows())
	isPointer := goType.Kind() == reflect.Pointer
	return func(row int) any {
		value := values.Index(row)
		if isPointer && value.IsNil() {
			return nil
		}
		if isPointer && followPointers {
			value = value.Elem()
		}
		return value.Interface()
	}, r.read(c, cellsOf(values), skip)
}

// variantAnys wraps each value that does not tell its own type, and would not insert back as it is.
func (r reader) variantAnys(c Column) (func(row int) any, error) {
	discriminators, positions, err := c.Variants()
	if err != nil {
		return nil, err
	}
	children := make([]func(int) any, c.Children())
	for i := range children {
		child := c.Child(i)
		value, err := r.anys(child, nil)
		if err != nil {
			return nil, err
		}
		children[i] = value
		if name := child.Type(); !r.tellsItsType(child, name) {
			children[i] = func(row int) any { return Variant{value(row), name} }
		}
	}
	// The block may be released before a row is asked for.
	values := make([]any, len(discriminators))
	for row, child := range discriminators {
		if child != NullDiscriminator {
			values[row] = children[child](int(positions[row]))
		}
	}
	return func(row int) any { return values[row] }, nil
}

func (r reader) tellsItsType(c Column, typeName string) bool {
	goType, _ := r.scanType(c)
	if !r.inDocument {
		return plainTypeName(goType) == typeName
	}
	// In a document a Go map is an object, and arrays of objects or of mixed values are typed by what they hold.
	innermost := c
	for innermost.kind() == C.CHN_KIND_ARRAY {
		innermost = innermost.Child(0)
	}
	return innermost.kind() == C.CHN_KIND_JSON || innermost.kind() == C.CHN_KIND_DYNAMIC ||
		plainTypeName(goType) == typeName && goType.Kind() != reflect.Map
}

func (r reader) readAnys(c Column, to cells, skip mask) error {
	if to.goType.NumMethod() != 0 {
		return cannotRead(c, to.goType)
	}
	value, err := r.anys(c, skip)
	if err != nil {
		return err
	}
	return to.each(skip, func(row int) error {
		*cell[any](to, row) = value(row)
		return nil
	})
}
