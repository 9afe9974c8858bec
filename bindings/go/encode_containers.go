package chnative

// #include "tape.h"
import "C"

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

func (to *target) takesParts() bool {
	return to.form == listForm || to.form == mapForm || to.form == tupleForm
}

// open begins a container. The library fills one that has the column's own shape in place, which is faster.
func (t *tape) open(shape C.chn_shape, isColumnsShape bool) {
	if isColumnsShape {
		t.add(C.TAPE_OPEN, 0)
	} else {
		t.add(C.TAPE_OPEN_SHAPE, int64(shape))
	}
}

// listEncoder makes an array of a slice. Where no type says otherwise, it makes a tuple of a Go array.
func listEncoder(goType reflect.Type, to *target) encoder {
	shape := C.chn_shape(C.CHN_SHAPE_LIST)
	if goType.Kind() == reflect.Array && to.form != memberForm {
		shape = C.CHN_SHAPE_TUPLE
	}
	if to.form == mapForm {
		pair := &target{form: tupleForm, children: to.children}
		return func(t *tape, pairs reflect.Value) error { return t.putPairs(pairs, pair) }
	}
	if to.form == listForm && plainTypeNames[goType.Elem().Kind()] != "" {
		// Numbers and strings hold nothing, so they need no look at their type or depth.
		encode := to.element(0).encoderFor(goType.Elem())
		return func(t *tape, list reflect.Value) error {
			t.open(shape, true)
			for i := range list.Len() {
				if err := encode(t, list.Index(i)); err != nil {
					return err
				}
			}
			t.add(C.TAPE_CLOSE, 0)
			return nil
		}
	}
	return func(t *tape, list reflect.Value) error {
		t.open(shape, to.form == listForm || to.form == tupleForm)
		for i := range list.Len() {
			if err := t.put(list.Index(i), to.element(i)); err != nil {
				return err
			}
		}
		t.add(C.TAPE_CLOSE, 0)
		return nil
	}
}

func (t *tape) putPairs(pairs reflect.Value, pair *target) error {
	t.open(C.CHN_SHAPE_LIST, false)
	for i := range pairs.Len() {
		if err := t.put(pairs.Index(i), pair); err != nil {
			return err
		}
	}
	t.add(C.TAPE_CLOSE, 0)
	return nil
}

// mapEncoder sorts the keys, so that a repeated insert is the same block, which the server can deduplicate.
func mapEncoder(goType reflect.Type, to *target) encoder {
	if goType == reflect.TypeFor[map[string]string]() {
		return func(t *tape, entries reflect.Value) error {
			t.putStringMap(entries.Interface().(map[string]string), to)
			return nil
		}
	}
	return func(t *tape, entries reflect.Value) error {
		pairs := make([][2]reflect.Value, 0, entries.Len())
		for entry := entries.MapRange(); entry.Next(); {
			pairs = append(pairs, [2]reflect.Value{entry.Key(), entry.Value()})
		}
		slices.SortFunc(pairs, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })

		t.open(C.CHN_SHAPE_MAP, to.form == mapForm)
		for _, pair := range pairs {
			keyTarget, valueTarget := to.loose(), to.loose()
			if to.form == mapForm {
				keyTarget, valueTarget = to.children[0], to.children[1]
			} else if to.form == tupleForm {
				valueTarget = to.element(slices.Index(to.names, pair[0].String()))
			}
			if err := cmp.Or(t.put(pair[0], keyTarget), t.put(pair[1], valueTarget)); err != nil {
				return err
			}
		}
		t.add(C.TAPE_CLOSE, 0)
		return nil
	}
}

// putStringMap spares the commonest map the cost of reflection.
func (t *tape) putStringMap(entries map[string]string, to *target) {
	t.keys = t.keys[:0]
	for key := range entries {
		t.keys = append(t.keys, key)
	}
	slices.Sort(t.keys)
	t.open(C.CHN_SHAPE_MAP, to.form == mapForm)
	for _, key := range t.keys {
		t.addText(C.TAPE_TEXT, key)
		t.addText(C.TAPE_TEXT, entries[key])
	}
	t.add(C.TAPE_CLOSE, 0)
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

func structEncoder(goType reflect.Type, to *target) encoder {
	fields, err := tupleFields(goType, to.names)
	if err != nil {
		return failingEncoder(err)
	}
	return func(t *tape, record reflect.Value) error {
		t.open(C.CHN_SHAPE_TUPLE, to.form == tupleForm)
		for i, field := range fields {
			if err := t.put(record.FieldByIndex(field.index), to.element(i)); err != nil {
				return err
			}
		}
		t.add(C.TAPE_CLOSE, 0)
		return nil
	}
}
