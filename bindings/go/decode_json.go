//go:build cgo

package chnative

import (
	"cmp"
	"slices"
	"strings"
)

// readDocuments gives a map[string]any each path's own value. Any other type is left to encoding/json.
func (r reader) readDocuments(c Column, to cells, skip mask) error {
	if c.Layout() != LayoutObject || to.goType != documentType && to.goType != jsonType {
		return convertTexts(c, to, skip, func(row int, text []byte) error {
			return unmarshal(text, pointerTo(to.value(row)))
		})
	}
	r.nested, r.inDocument, r.jsonAsMaps = true, true, true
	members, err := r.members(c, skip)
	if err != nil {
		return err
	}
	return to.each(skip, func(row int) error {
		*cell[map[string]any](to, row) = nest(members[row])
		return nil
	})
}

type member struct {
	path  string
	value any
}

// members lists each row's paths that are not NULL.
func (r reader) members(c Column, skip mask) ([][]member, error) {
	rows := make([][]member, c.Rows())
	sharedPaths := c.Child(c.Children() - 1)
	for i := range c.Children() - 1 {
		path := c.ChildName(i)
		valueAt, err := r.anys(c.Child(i), skip)
		if err != nil {
			return nil, err
		}
		for row := range rows {
			if value := valueAt(row); value != nil {
				rows[row] = append(rows[row], member{path, value})
			}
		}
	}
	offsets, offsetsErr := sharedPaths.Offsets()
	paths, pathsErr := sharedPaths.Child(0).Child(0).Strings()
	valueAt, err := r.anys(sharedPaths.Child(0).Child(1), nil)
	if err := cmp.Or(offsetsErr, pathsErr, err); err != nil {
		return nil, err
	}
	for row := range rows {
		for entry := int(offsets[row]); entry < int(offsets[row+1]); entry++ {
			rows[row] = append(rows[row], member{string(paths.At(entry)), valueAt(entry)})
		}
	}
	return rows, nil
}

// nest makes objects of dotted paths. A document can have both a and a.b, and then a.b stays a dotted key.
func nest(members []member) map[string]any {
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.path, b.path) })
	document := map[string]any{}
	for _, m := range members {
		object, rest := document, m.path
		for key, tail, found := strings.Cut(rest, "."); found; key, tail, found = strings.Cut(rest, ".") {
			if _, exists := object[key]; !exists {
				object[key] = map[string]any{}
			}
			inner, isObject := object[key].(map[string]any)
			if !isObject {
				break
			}
			object, rest = inner, tail
		}
		object[rest] = m.value
	}
	return document
}
