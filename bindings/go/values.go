//go:build cgo

package chnative

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"time"
)

// Variant is a value with its own type, as a Variant, Dynamic or Geometry column holds it.
//
// Read into an `any`, such a column gives a Variant wherever the Go value alone would not tell the type: a
// Date and a DateTime are both a time.Time. So what was read inserts back as it was.
type Variant struct {
	value    any
	typeName string
}

// NewVariant states a value's type. A Dynamic keeps it, a Variant does if it has it, and others convert.
func NewVariant(value any, typeName string) Variant { return Variant{value, typeName} }

// Any returns the value, which is nil for NULL.
func (v Variant) Any() any { return v.value }

// Type returns the value's type as the server spells it, which is empty for NULL.
func (v Variant) Type() string { return v.typeName }

// String shows the value.
func (v Variant) String() string { return fmt.Sprint(v.value) }

// MarshalJSON gives the value's JSON.
func (v Variant) MarshalJSON() ([]byte, error) { return json.Marshal(v.value) }

// Scan implements sql.Scanner, for a Variant, Dynamic or Geometry column.
func (v *Variant) Scan(source any) error {
	switch source := source.(type) {
	case nil:
		*v = Variant{}
	case Variant:
		*v = source
	default:
		*v = Variant{source, plainTypeName(reflect.TypeOf(source))}
	}
	return nil
}

// JSON is a document as nested maps, which database/sql can scan.
type JSON map[string]any

// Scan implements sql.Scanner. From text, numbers are json.Number, so that none is rounded.
func (j *JSON) Scan(source any) error {
	*j = nil
	switch source := source.(type) {
	case nil:
	case map[string]any:
		*j = source
	case string:
		return unmarshal([]byte(source), j)
	case []byte:
		return unmarshal(source, j)
	default:
		return fmt.Errorf("a %T is not a JSON document", source)
	}
	return nil
}

func unmarshal(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Default, as a whole column's value in a row, asks for the column's DEFAULT.
type Default struct{}

// Identifier is the value of a parameter that is a name.
type Identifier string

// Literal is a parameter's ready-made text, such as "[1, 2]".
type Literal string

// typedValue is a Variant, ours or clickhouse-go's.
type typedValue interface {
	Any() any
	Type() string
}

// decimalNumber is shopspring's Decimal, which this module need not import.
type decimalNumber interface {
	Coefficient() *big.Int
	Exponent() int32
}

var (
	anyType      = reflect.TypeFor[any]()
	stringType   = reflect.TypeFor[string]()
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	bigIntType   = reflect.TypeFor[big.Int]()
	ipType       = reflect.TypeFor[net.IP]()
	addrType     = reflect.TypeFor[netip.Addr]()
	documentType = reflect.TypeFor[map[string]any]()
	jsonType     = reflect.TypeFor[JSON]()
)

// has tells whether a type, or a pointer to it, has the methods of I.
func has[I any](goType reflect.Type) bool {
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[I]())
}

// pointerTo copies only a value that has no address.
func pointerTo(value reflect.Value) any {
	if value.CanAddr() {
		return value.Addr().Interface()
	}
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.Interface()
}

func isBytes(goType reflect.Type) bool {
	kind := goType.Kind()
	return (kind == reflect.Slice || kind == reflect.Array) && goType.Elem() == reflect.TypeFor[byte]()
}

func isSixteenBytes(goType reflect.Type) bool {
	return goType.Kind() == reflect.Array && isBytes(goType) && goType.Len() == 16
}

// isUUID holds for the type of that name in each of the usual packages.
func isUUID(goType reflect.Type) bool { return isSixteenBytes(goType) && goType.Name() == "UUID" }

// isRecord tells a struct of several values from one that is a single value, such as a time.Time.
func isRecord(goType reflect.Type) bool {
	return goType.Kind() == reflect.Struct && !has[sql.Scanner](goType) && !has[driver.Valuer](goType) &&
		!has[encoding.TextUnmarshaler](goType)
}

var plainTypeNames = map[reflect.Kind]string{
	reflect.Bool: "Bool", reflect.String: "String", reflect.Float32: "Float32", reflect.Float64: "Float64",
	reflect.Int8: "Int8", reflect.Int16: "Int16", reflect.Int32: "Int32", reflect.Int64: "Int64",
	reflect.Uint8: "UInt8", reflect.Uint16: "UInt16", reflect.Uint32: "UInt32", reflect.Uint64: "UInt64",
	reflect.Int: "Int64", reflect.Uint: "UInt64",
}

// plainTypeName is the ClickHouse type that a Go type stands for by itself, or empty if it stands for none.
func plainTypeName(goType reflect.Type) string {
	if isUUID(goType) {
		return "UUID"
	}
	if goType.Name() != "" {
		if goType.PkgPath() != "" {
			return ""
		}
		return plainTypeNames[goType.Kind()]
	}
	switch goType.Kind() {
	case reflect.Pointer:
		if element := goType.Elem(); element.Name() != "" && plainTypeName(element) != "" {
			return "Nullable(" + plainTypeName(element) + ")"
		}
	case reflect.Slice:
		if element := plainTypeName(goType.Elem()); element != "" {
			return "Array(" + element + ")"
		}
	case reflect.Map:
		if key, value := plainTypeName(goType.Key()), plainTypeName(goType.Elem()); key != "" && value != "" {
			return "Map(" + key + ", " + value + ")"
		}
	}
	return ""
}
