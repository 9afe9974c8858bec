package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// query is a statement that is being given its options.
type query struct {
	handle    *C.chn_query
	given     map[string]bool    // the parameters that have a value
	positions int                // taken by the arguments so far
	types     map[string]string  // of the placeholders, by parameter; nil until one is needed
	targets   map[string]*target // by type
	tape      tape
	scanAs    map[string]reflect.Type
}

type queryMaker func(**C.chn_query, errorOut) C.chn_status

func fromSQL(sql string) queryMaker {
	return func(query **C.chn_query, e errorOut) C.chn_status {
		return C.chn_query_new(textData(sql), C.size_t(len(sql)), query, e)
	}
}

func newQuery(create queryMaker, options ...[]QueryOption) (*query, error) {
	var handle *C.chn_query
	if err := check(func(e errorOut) C.chn_status { return create(&handle, e) }); err != nil {
		return nil, err
	}
	q := &query{handle: handle, tape: tape{forParameter: true}}
	// A call's value for a parameter replaces its context's.
	for _, group := range options {
		q.given = map[string]bool{}
		for _, option := range group {
			if err := option.apply(q); err != nil {
				q.free()
				return nil, err
			}
		}
	}
	return q, nil
}

func (q *query) free() { C.chn_query_free(q.handle) }

// marker is a place in the SQL that a parameter fills. Its type is empty unless it is a placeholder.
type marker struct{ parameter, typeName string }

func (q *query) markers() []marker {
	markers := make([]marker, C.chn_query_number(q.handle, C.CHN_QUERY_MARKERS))
	for i := range markers {
		markers[i] = marker{
			sizedText(func(size *C.size_t) *C.char { return C.chn_query_marker(q.handle, C.size_t(i), size) }),
			sizedText(func(size *C.size_t) *C.char { return C.chn_query_marker_type(q.handle, C.size_t(i), size) }),
		}
	}
	return markers
}

func (q *query) takesBlocks() bool {
	return C.chn_query_number(q.handle, C.CHN_QUERY_TAKES_BLOCKS) != 0
}

// targetOf returns the type of a parameter's placeholder, or an unknown one.
func (q *query) targetOf(parameter string) *target {
	if q.types == nil {
		q.types, q.targets = map[string]string{}, map[string]*target{"": {}}
		for _, m := range q.markers() {
			q.types[m.parameter] = m.typeName
		}
	}
	typeName, named := q.types[parameter]
	if !named {
		typeName = q.types["p"+parameter]
	}
	if q.targets[typeName] == nil {
		q.targets[typeName] = parseTarget(typeName)
	}
	return q.targets[typeName]
}

func (q *query) bind(name string, value any) error {
	key, err := terminated(name, "the parameter's name")
	if err != nil {
		return err
	}
	if q.given[name] {
		return fmt.Errorf("parameter %s has two values", name)
	}
	q.given[name] = true
	setText := func(kind C.chn_param_kind, text string) error {
		return check(func(e errorOut) C.chn_status {
			return C.chn_query_set_param(q.handle, key, kind, textData(text), C.size_t(len(text)), e)
		})
	}
	to := &target{}
	switch value := value.(type) {
	case Identifier:
		return setText(C.CHN_PARAM_IDENTIFIER, string(value))
	case Literal:
		return setText(C.CHN_PARAM_TEXT, string(value))
	case bool, int, int64, float64, string, time.Time:
		// These are put in one way whatever their placeholder, so the SQL need not be scanned for it.
	default:
		to = q.targetOf(name)
	}
	if err = q.tape.put(reflect.ValueOf(value), to); err == nil {
		builder := C.chn_query_param(q.handle, key)
		if builder == nil {
			return fmt.Errorf("%q is not a parameter's name", name)
		}
		err = q.tape.play(builder)
	}
	if err != nil {
		return fmt.Errorf("parameter %s: %w", name, err)
	}
	return nil
}

// QueryOption adds a parameter, a setting or an option to a query or an insert.
type QueryOption struct{ apply func(*query) error }

// Option sets a query option of the library, such as quota_key.
func Option(name, value string) QueryOption {
	return QueryOption{func(q *query) error {
		key, err := terminated(name, "the option's name")
		if err != nil {
			return err
		}
		return check(func(e errorOut) C.chn_status {
			return C.chn_query_set(q.handle, key, textData(value), C.size_t(len(value)), e)
		})
	}}
}

// QueryID sets the id by which the server knows a query.
func QueryID(id string) QueryOption { return Option("query_id", id) }

// Returning gives an insert a RETURNING clause: SQL such as "id, created", or a whole SELECT.
func Returning(sql string) QueryOption { return Option("returning", sql) }

// Setting sets a server setting for one query. One that is a Map takes a Go map.
func Setting(name string, value any) QueryOption {
	return QueryOption{func(q *query) error {
		text, err := settingText(value)
		if err != nil {
			return fmt.Errorf("setting %s: %w", name, err)
		}
		return Option("setting."+name, text).apply(q)
	}}
}

func settingText(value any) (string, error) {
	switch reflected := reflect.ValueOf(value); {
	case reflected.CanFloat():
		return strconv.FormatFloat(reflected.Float(), 'f', -1, reflected.Type().Bits()), nil
	case reflected.Kind() != reflect.Map:
		return fmt.Sprint(value), nil
	}
	builder, err := NewBuilder(nil)
	if err != nil {
		return "", err
	}
	defer builder.Close()
	if err := builder.AddColumn("value", "Map(String, String)"); err != nil {
		return "", err
	}
	if err := builder.Append(value); err != nil {
		return "", err
	}
	block, err := builder.Finish()
	if err != nil {
		return "", err
	}
	defer block.Release()
	texts, err := ReadBlock[string](block)
	return strings.Join(texts, ""), err
}

// Param gives a value to the placeholder {name:Type} or the marker @name. It is checked as a row's would be.
func Param(name string, value any) QueryOption {
	return QueryOption{func(q *query) error { return q.bind(name, value) }}
}

// Args gives values to the markers ? and $1, or to the placeholders {p1:Type}, in order. An sql.NamedArg
// among them is a Param, and a QueryOption is itself.
func Args(arguments ...any) QueryOption {
	return QueryOption{func(q *query) error {
		for _, argument := range arguments {
			option, isOption := argument.(QueryOption)
			if !isOption {
				name, value := splitName(argument)
				if name == "" {
					q.positions++
					name = strconv.Itoa(q.positions)
				}
				option = Param(name, value)
			}
			if err := option.apply(q); err != nil {
				return err
			}
		}
		return nil
	}}
}

// splitName also takes what clickhouse-go's Named gives.
func splitName(argument any) (name string, value any) {
	if named, ok := argument.(sql.NamedArg); ok {
		return named.Name, named.Value
	}
	type namedValue struct {
		Name  string
		Value any
	}
	reflected, wanted := reflect.ValueOf(argument), reflect.TypeFor[namedValue]()
	if reflected.Kind() == reflect.Struct && reflected.Type().Name() == "NamedValue" && reflected.CanConvert(wanted) {
		named := reflected.Convert(wanted).Interface().(namedValue)
		return named.Name, named.Value
	}
	return "", argument
}

// ExternalTable sends a block with a query, which reads it as a table of that name. The block stays the
// caller's, and must not be released before the query has started.
func ExternalTable(name string, block *Block) QueryOption {
	return QueryOption{func(q *query) error {
		key, err := terminated(name, "the table's name")
		if err != nil {
			return err
		}
		return check(func(e errorOut) C.chn_status { return C.chn_query_add_table(q.handle, key, block.handle, e) })
	}}
}

// ScanAs has database/sql read a result's column as a T, for a type that its Scan cannot convert to by itself.
func ScanAs[T any](column string) QueryOption {
	return QueryOption{func(q *query) error {
		if q.scanAs == nil {
			q.scanAs = map[string]reflect.Type{}
		}
		q.scanAs[column] = reflect.TypeFor[T]()
		return nil
	}}
}

type optionsKey struct{}

// Context returns a context that gives options to every query and insert that runs under it. They come after
// those of the parent, and before the call's own.
func Context(parent context.Context, options ...QueryOption) context.Context {
	all := slices.Concat(optionsOf(parent), options)
	return context.WithValue(parent, optionsKey{}, &all)
}

func optionsOf(ctx context.Context) []QueryOption {
	if options, ok := ctx.Value(optionsKey{}).(*[]QueryOption); ok {
		return *options
	}
	return nil
}
