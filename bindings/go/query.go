package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"fmt"
	"reflect"
	"time"
)

// QueryOption adds a parameter, a setting or an option to a query or an insert.
type QueryOption struct{ apply func(*C.chn_query) error }

// Option sets a query option of the library, such as query_id.
func Option(name, value string) QueryOption {
	return QueryOption{func(query *C.chn_query) error {
		key, err := terminated(name, "the option's name")
		if err != nil {
			return err
		}
		return check(func(e errorOut) C.chn_status {
			return C.chn_query_set(query, key, textData(value), C.size_t(len(value)), e)
		})
	}}
}

// Setting sets a server setting for one query.
func Setting(name string, value any) QueryOption {
	return Option("setting."+name, fmt.Sprint(value))
}

// Identifier is the value of a {name:Identifier} placeholder.
type Identifier string

// Literal is a parameter's ready-made text, such as "[1, 2]".
type Literal string

// Param gives the placeholder {name:Type} a value: nil, a string, []byte, a number, a bool, a time.Time
// (for DateTime or DateTime64), a fmt.Stringer, an Identifier or a Literal. The library does all escaping.
func Param(name string, value any) QueryOption {
	return QueryOption{func(query *C.chn_query) error {
		key, err := terminated(name, "the parameter's name")
		if err != nil {
			return err
		}
		kind, text, ok := parameterText(value)
		if !ok {
			return fmt.Errorf("the parameter %q is a %T; pass its text as a chnative.Literal", name, value)
		}
		return check(func(e errorOut) C.chn_status {
			return C.chn_query_set_param(query, key, kind, textData(text), C.size_t(len(text)), e)
		})
	}}
}

func parameterText(value any) (kind C.chn_param_kind, text string, ok bool) {
	reflected := reflect.ValueOf(value)
	if value == nil || reflected.Kind() == reflect.Pointer && reflected.IsNil() {
		return C.CHN_PARAM_NULL, "", true
	}
	switch value := value.(type) {
	case Identifier:
		return C.CHN_PARAM_IDENTIFIER, string(value), true
	case Literal:
		return C.CHN_PARAM_TEXT, string(value), true
	case []byte:
		return C.CHN_PARAM_STRING, string(value), true
	case time.Time:
		return C.CHN_PARAM_STRING, unixText(value), true
	case *time.Time:
		return parameterText(*value)
	case fmt.Stringer:
		return C.CHN_PARAM_STRING, value.String(), true
	}
	switch kind := reflected.Kind(); {
	case kind == reflect.Pointer:
		return parameterText(reflected.Elem().Interface())
	case kind == reflect.String, kind >= reflect.Bool && kind <= reflect.Float64:
		return C.CHN_PARAM_STRING, fmt.Sprint(value), true
	}
	return 0, "", false
}

// unixText means the same moment in any time zone. The server takes short numbers for years, so they are padded.
func unixText(moment time.Time) string {
	sign, seconds, nanoseconds := "", moment.Unix(), moment.Nanosecond()
	if seconds < 0 {
		sign, seconds = "-", -seconds
		if nanoseconds != 0 {
			seconds, nanoseconds = seconds-1, int(time.Second)-nanoseconds
		}
	}
	if nanoseconds == 0 {
		return fmt.Sprintf("%s%010d", sign, seconds)
	}
	return fmt.Sprintf("%s%010d.%09d", sign, seconds, nanoseconds)
}

type queryMaker func(**C.chn_query, errorOut) C.chn_status

func fromSQL(sql string) queryMaker {
	return func(query **C.chn_query, e errorOut) C.chn_status {
		return C.chn_query_new(textData(sql), C.size_t(len(sql)), query, e)
	}
}

// start makes a query, and begins an operation with it by `send`.
func (c *Conn) start(ctx context.Context, create queryMaker, options []QueryOption,
	send func(*C.chn_query, *C.chn_cancel, errorOut) C.chn_status) (*operation, error) {
	var query *C.chn_query
	if err := check(func(e errorOut) C.chn_status { return create(&query, e) }); err != nil {
		return nil, err
	}
	defer C.chn_query_free(query)
	for _, option := range options {
		if err := option.apply(query); err != nil {
			return nil, err
		}
	}
	operation, err := c.begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := operation.drive(func(e errorOut) C.chn_status { return send(query, operation.cancel, e) }); err != nil {
		operation.end()
		return nil, err
	}
	return operation, nil
}
