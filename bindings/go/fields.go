//go:build cgo

package chnative

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// field is a struct's field that stands for a column, or for an element of a tuple.
type field struct {
	name   string
	tagged bool
	goType reflect.Type
	index  []int
	offset uintptr
}

// fieldsOf lists a struct's exported fields, with those of the structs that it embeds.
func fieldsOf(record reflect.Type) ([]field, error) {
	fields := nestedFields(record)
	if len(fields) == 0 {
		return nil, fmt.Errorf("%v has no exported field", record)
	}
	// As in Go itself, a field hides deeper ones of its name.
	depths := map[string]int{}
	for _, f := range fields {
		depths[f.name] = min(len(f.index), cmp.Or(depths[f.name], len(f.index)))
	}
	fields = slices.DeleteFunc(fields, func(f field) bool { return len(f.index) > depths[f.name] })
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.name] {
			return nil, fmt.Errorf("%v has two fields for %q", record, f.name)
		}
		seen[f.name] = true
	}
	return fields, nil
}

func nestedFields(record reflect.Type) (fields []field) {
	for i := range record.NumField() {
		declared := record.Field(i)
		tag, _, _ := strings.Cut(cmp.Or(declared.Tag.Get("ch"), declared.Tag.Get("db")), ",")
		switch {
		case tag == "-":
		case tag == "" && declared.Anonymous && isRecord(declared.Type):
			for _, inner := range nestedFields(declared.Type) {
				inner.index, inner.offset = append([]int{i}, inner.index...), declared.Offset+inner.offset
				fields = append(fields, inner)
			}
		case declared.IsExported():
			fields = append(fields, field{cmp.Or(tag, declared.Name), tag != "", declared.Type, []int{i}, declared.Offset})
		}
	}
	return fields
}

// matchFields gives each name the position of its field, or -1. A field with no tag also answers to its name
// in another case or with underscores: UserID to user_id.
func matchFields(fields []field, names []string) []int {
	fold := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	exact, folded := map[string]int{}, map[string]int{}
	for i, f := range fields {
		exact[f.name] = i
		if !f.tagged {
			folded[fold(f.name)] = i
		}
	}
	positions, taken := make([]int, len(names)), make([]bool, len(fields))
	for i, name := range names {
		positions[i] = -1
		if position, ok := exact[name]; ok && !taken[position] {
			positions[i], taken[position] = position, true
		}
	}
	for i, name := range names {
		if position, ok := folded[fold(name)]; ok && positions[i] < 0 && !taken[position] {
			positions[i], taken[position] = position, true
		}
	}
	return positions
}

// fieldsFor returns a field for each name, and fails if one has none.
func fieldsFor(record reflect.Type, fields []field, names []string) ([]field, error) {
	matched := make([]field, len(names))
	for i, position := range matchFields(fields, names) {
		if position < 0 {
			return nil, fmt.Errorf("%v has no field for %q", record, names[i])
		}
		matched[i] = fields[position]
	}
	return matched, nil
}

// tupleFields returns the fields in the order of a tuple's names, or for a tuple with none in their own.
func tupleFields(record reflect.Type, names []string) ([]field, error) {
	fields, err := fieldsOf(record)
	if err != nil || len(names) == 0 {
		return fields, err
	}
	if len(fields) > len(names) {
		return nil, fmt.Errorf("%v has more fields than the tuple (%s)", record, strings.Join(names, ", "))
	}
	return fieldsFor(record, fields, names)
}
