package chnative

// #include <chnative/chnative.h>
import "C"

import "reflect"

// form is as much of a column's type as it takes to tell what a Go value stands for: a []byte may be a string
// or an array, and a struct a tuple or a document. The library does the converting and the checking.
type form int

const (
	unknownForm form = iota // a marker's, which names no type
	otherForm
	integerForm
	floatForm
	stringForm
	enumForm
	timeForm
	ipv4Form
	listForm
	mapForm
	tupleForm
	variantForm
	dynamicForm
	documentForm // a whole JSON
	memberForm   // a value within one
)

// target is the type that a value is put into, without its Nullable or LowCardinality.
type target struct {
	form     form
	nullable bool
	children []*target          // a list's element, a map's key and value, or a tuple's elements
	names    []string           // of a tuple's elements
	byType   map[string]*target // a Variant's types; for any other, those that values have stated
	inner    *target

	encoders map[reflect.Type]encoder
	lastType reflect.Type
	last     encoder
}

func formOf(kind C.chn_kind) form {
	switch kind {
	case C.CHN_KIND_INT8, C.CHN_KIND_INT16, C.CHN_KIND_INT32, C.CHN_KIND_INT64, C.CHN_KIND_INT128, C.CHN_KIND_INT256,
		C.CHN_KIND_UINT8, C.CHN_KIND_UINT16, C.CHN_KIND_UINT32, C.CHN_KIND_UINT64, C.CHN_KIND_UINT128, C.CHN_KIND_UINT256:
		return integerForm
	case C.CHN_KIND_BFLOAT16, C.CHN_KIND_FLOAT32, C.CHN_KIND_FLOAT64:
		return floatForm
	case C.CHN_KIND_STRING, C.CHN_KIND_FIXED_STRING:
		return stringForm
	case C.CHN_KIND_ENUM8, C.CHN_KIND_ENUM16:
		return enumForm
	case C.CHN_KIND_DATE, C.CHN_KIND_DATE32, C.CHN_KIND_DATETIME, C.CHN_KIND_DATETIME64:
		return timeForm
	case C.CHN_KIND_IPV4:
		return ipv4Form
	case C.CHN_KIND_ARRAY, C.CHN_KIND_NESTED, C.CHN_KIND_QBIT, C.CHN_KIND_MULTI_POINT, C.CHN_KIND_RING,
		C.CHN_KIND_LINE_STRING, C.CHN_KIND_MULTI_LINE_STRING, C.CHN_KIND_POLYGON, C.CHN_KIND_MULTI_POLYGON:
		return listForm
	case C.CHN_KIND_MAP:
		return mapForm
	case C.CHN_KIND_TUPLE, C.CHN_KIND_POINT:
		return tupleForm
	case C.CHN_KIND_VARIANT, C.CHN_KIND_GEOMETRY:
		return variantForm
	case C.CHN_KIND_DYNAMIC:
		return dynamicForm
	case C.CHN_KIND_JSON:
		return documentForm
	}
	return otherForm
}

func newTarget(columnType *C.chn_type) *target {
	columnType = storedType(columnType)
	kind := C.chn_type_kind(columnType)
	if kind == C.CHN_KIND_NULLABLE || kind == C.CHN_KIND_LOW_CARDINALITY {
		to := newTarget(C.chn_type_child(columnType, 0))
		to.nullable = to.nullable || kind == C.CHN_KIND_NULLABLE
		return to
	}
	to := &target{form: formOf(kind)}
	switch to.form {
	case mapForm:
		to.children = newTarget(C.chn_type_child(columnType, 0)).children
	case listForm, tupleForm:
		for i := range C.chn_type_child_count(columnType) {
			to.children = append(to.children, newTarget(C.chn_type_child(columnType, i)))
			name := sizedText(func(size *C.size_t) *C.char { return C.chn_type_child_name(columnType, i, size) })
			if name != "" {
				to.names = append(to.names, name)
			}
		}
	case variantForm:
		to.byType = map[string]*target{}
		for i := range C.chn_type_child_count(columnType) {
			child := C.chn_type_child(columnType, i)
			to.byType[typeText(child, C.CHN_TYPE_NAME)] = newTarget(child)
		}
	}
	return to
}

// parseTarget leaves it to the library to refuse a type that it cannot read, when the value arrives.
func parseTarget(typeName string) *target {
	builder, err := NewBuilder(nil)
	if err != nil {
		return &target{}
	}
	defer builder.Close()
	if builder.AddColumn("", typeName) != nil {
		return &target{}
	}
	return builder.target(0)
}

// stated is the target of a value that names its own type.
func (to *target) stated(typeName string) *target {
	if known, ok := to.byType[typeName]; ok {
		return known
	}
	parsed := parseTarget(typeName)
	if to.form != variantForm {
		if to.byType == nil {
			to.byType = map[string]*target{}
		}
		to.byType[typeName] = parsed
	}
	return parsed
}

// loose is the target of the parts of a value whose shape this type does not fix.
func (to *target) loose() *target {
	if to.form == unknownForm || to.form == dynamicForm || to.form == memberForm {
		return to
	}
	if to.inner == nil {
		to.inner = &target{}
		if to.form == documentForm {
			to.inner.form = memberForm
		}
	}
	return to.inner
}

// element is the target of a part of a list or a tuple.
func (to *target) element(index int) *target {
	switch {
	case to.form == listForm:
		return to.children[0]
	case to.form == tupleForm && index >= 0 && index < len(to.children):
		return to.children[index]
	}
	return to.loose()
}

func (to *target) encoderFor(goType reflect.Type) encoder {
	if goType == to.lastType {
		return to.last
	}
	encode, known := to.encoders[goType]
	if !known {
		if to.encoders == nil {
			to.encoders = map[reflect.Type]encoder{}
		}
		encode = newEncoder(goType, to)
		to.encoders[goType] = encode
	}
	to.lastType, to.last = goType, encode
	return encode
}
