package chnative

// #include "tape.h"
import "C"

import (
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"time"
)

// encoder records the puts for a value of one Go type, into one target.
type encoder func(*tape, reflect.Value) error

func newEncoder(goType reflect.Type, to *target) encoder {
	if kind := goType.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return func(t *tape, value reflect.Value) error {
			if kind == reflect.Pointer && value.IsNil() {
				t.add(C.TAPE_NULL, 0)
				return nil
			}
			return t.put(value.Elem(), to)
		}
	}
	if typeName := ownTypeName(goType, to); typeName != "" {
		return func(t *tape, value reflect.Value) error { return t.putAs(typeName, value, to) }
	}
	if encode := knownEncoder(goType, to); encode != nil {
		return encode
	}
	if encode := methodEncoder(goType, to); encode != nil {
		return encode
	}
	return kindEncoder(goType, to)
}

// ownTypeName is the type to state for a value, where the put alone would not tell it.
func ownTypeName(goType reflect.Type, to *target) string {
	name := plainTypeName(goType)
	switch name {
	case "Bool", "Int64", "Float64", "String", "UUID":
		return ""
	case "Float32":
		// As a double, 19.99 would be 19.9899997711 in a Decimal.
		if to.form != floatForm && to.form != stringForm {
			return name
		}
	}
	switch to.form {
	case dynamicForm:
		return name
	case memberForm:
		if goType.Kind() != reflect.Map {
			return name
		}
	case variantForm:
		// A geo package's Ring or Polygon tells which of two alike types it is.
		for _, name := range []string{name, goType.Name()} {
			if known := to.byType[name]; known != nil && (name != goType.Name() || known.form == listForm) {
				return name
			}
		}
	}
	return ""
}

func (t *tape) putAs(typeName string, value reflect.Value, to *target) error {
	t.addText(C.TAPE_CHOOSE, typeName)
	return t.put(value, to.stated(typeName))
}

// encoderOf is for a T, or a type whose pointer has the methods of the interface T.
func encoderOf[T any](encode func(*tape, T) error) encoder {
	if reflect.TypeFor[T]().Kind() == reflect.Interface {
		return func(t *tape, value reflect.Value) error { return encode(t, pointerTo(value).(T)) }
	}
	return func(t *tape, value reflect.Value) error {
		if value.CanAddr() {
			return encode(t, *(*T)(value.Addr().UnsafePointer()))
		}
		return encode(t, value.Interface().(T))
	}
}

// knownEncoder is nil for any type but those that have a meaning of their own.
func knownEncoder(goType reflect.Type, to *target) encoder {
	switch {
	case goType == timeType:
		return encoderOf(func(t *tape, moment time.Time) error {
			t.putTime(moment, to)
			return nil
		})
	case goType == durationType && to.form != integerForm && to.form != stringForm:
		return integerEncoder(C.TAPE_DURATION)
	case goType == bigIntType:
		return encoderOf(func(t *tape, number big.Int) error {
			t.putBigInt(&number, to)
			return nil
		})
	case goType == ipType:
		return encoderOf(func(t *tape, ip net.IP) error {
			address, ok := netip.AddrFromSlice(ip)
			if !ok && ip != nil {
				return fmt.Errorf("a net.IP has 4 or 16 bytes, not %d", len(ip))
			}
			t.putAddress(address.Unmap(), to)
			return nil
		})
	case goType == addrType:
		return encoderOf(func(t *tape, address netip.Addr) error {
			t.putAddress(address, to)
			return nil
		})
	case goType == reflect.TypeFor[json.Number]() && to.form != stringForm:
		return textEncoder(C.TAPE_NUMBER)
	case goType == reflect.TypeFor[json.RawMessage]() && to.form == memberForm:
		return jsonEncoder(to)
	case goType == reflect.TypeFor[Default]():
		return func(t *tape, _ reflect.Value) error {
			t.add(C.TAPE_DEFAULT, 0)
			return nil
		}
	case isUUID(goType):
		return bytesEncoder(C.TAPE_UUID, to)
	}
	return nil
}

// methodEncoder is nil for a type whose methods do not say how it is stored.
func methodEncoder(goType reflect.Type, to *target) encoder {
	// A number stays a number, unless the column takes text.
	takesText := to.form == stringForm || to.form == enumForm
	isNumber := plainTypeNames[goType.Kind()] != "" && goType.Kind() != reflect.String
	switch {
	case has[typedValue](goType):
		return encoderOf(func(t *tape, typed typedValue) error {
			value := reflect.ValueOf(typed.Any())
			if typed.Type() == "" || !value.IsValid() {
				return t.put(value, to)
			}
			return t.putAs(typed.Type(), value, to)
		})
	case has[decimalNumber](goType) && !takesText:
		return encoderOf(func(t *tape, number decimalNumber) error {
			t.addText(C.TAPE_NUMBER, fmt.Sprintf("%de%d", number.Coefficient(), number.Exponent()))
			return nil
		})
	case to.form == documentForm && has[json.Marshaler](goType),
		(to.form == documentForm || to.form == memberForm) && isRecord(goType):
		return jsonEncoder(to)
	case has[driver.Valuer](goType):
		return encoderOf(func(t *tape, valuer driver.Valuer) error {
			value, err := valuer.Value()
			if err != nil {
				return err
			}
			return t.put(reflect.ValueOf(value), to)
		})
	case isNumber && !takesText, goType.Kind() == reflect.String:
		return nil
	case has[encoding.TextMarshaler](goType) && !to.takesParts():
		return encoderOf(func(t *tape, marshaler encoding.TextMarshaler) error {
			text, err := marshaler.MarshalText()
			t.addBytes(C.TAPE_TEXT, text)
			return err
		})
	case has[fmt.Stringer](goType) && !to.takesParts() && (to.form != unknownForm || goType.Kind() == reflect.Struct):
		return encoderOf(func(t *tape, stringer fmt.Stringer) error {
			t.addText(C.TAPE_TEXT, stringer.String())
			return nil
		})
	case has[encoding.BinaryMarshaler](goType) && to.form == stringForm:
		return encoderOf(func(t *tape, marshaler encoding.BinaryMarshaler) error {
			bytes, err := marshaler.MarshalBinary()
			t.addBytes(C.TAPE_BYTES, bytes)
			return err
		})
	}
	return nil
}

func kindEncoder(goType reflect.Type, to *target) encoder {
	switch sample := reflect.Zero(goType); {
	case sample.CanInt():
		return integerEncoder(C.TAPE_INT)
	case sample.CanUint():
		return func(t *tape, value reflect.Value) error {
			t.add(C.TAPE_UINT, int64(value.Uint()))
			return nil
		}
	case sample.CanFloat():
		return func(t *tape, value reflect.Value) error {
			t.add(C.TAPE_DOUBLE, int64(math.Float64bits(value.Float())))
			return nil
		}
	case isBytes(goType) && !to.takesParts():
		return bytesEncoder(C.TAPE_BYTES, to)
	}
	switch goType.Kind() {
	case reflect.Bool:
		return func(t *tape, value reflect.Value) error {
			var flag int64
			if value.Bool() {
				flag = 1
			}
			t.add(C.TAPE_BOOL, flag)
			return nil
		}
	case reflect.String:
		return textEncoder(C.TAPE_TEXT)
	case reflect.Slice, reflect.Array:
		return listEncoder(goType, to)
	case reflect.Map:
		return mapEncoder(goType, to)
	case reflect.Struct:
		return structEncoder(goType, to)
	}
	return failingEncoder(fmt.Errorf("no ClickHouse type takes a %v", goType))
}

func failingEncoder(err error) encoder { return func(*tape, reflect.Value) error { return err } }

func integerEncoder(call C.int32_t) encoder {
	return func(t *tape, value reflect.Value) error {
		t.add(call, value.Int())
		return nil
	}
}

func textEncoder(call C.int32_t) encoder {
	return func(t *tape, value reflect.Value) error {
		t.addText(call, value.String())
		return nil
	}
}

func bytesEncoder(call C.int32_t, to *target) encoder {
	return func(t *tape, value reflect.Value) error {
		switch {
		case value.Kind() == reflect.Slice && value.IsNil() && to.nullable:
			t.add(C.TAPE_NULL, 0)
		case value.Kind() == reflect.Slice || value.CanAddr():
			t.addBytes(call, value.Bytes())
		default:
			t.addBytes(call, reflect.ValueOf(pointerTo(value)).Elem().Bytes())
		}
		return nil
	}
}

// jsonEncoder is for a value that encoding/json knows how to write.
func jsonEncoder(to *target) encoder {
	return func(t *tape, value reflect.Value) error {
		text, err := json.Marshal(pointerTo(value))
		if err != nil {
			return err
		}
		if to.form == documentForm {
			t.addBytes(C.TAPE_TEXT, text)
			return nil
		}
		var member any
		if err := unmarshal(text, &member); err != nil {
			return err
		}
		return t.put(reflect.ValueOf(member), to)
	}
}

// putTime takes Go's unset time for the column's, which is the start of 1970.
func (t *tape) putTime(moment time.Time, to *target) {
	if moment == (time.Time{}) && to.form == timeForm && !t.forParameter {
		moment = time.Unix(0, 0).UTC()
	}
	_, offset := moment.Zone()
	t.steps = append(t.steps, C.tape_step{call: C.TAPE_TIME, value: C.int64_t(moment.Unix()),
		nanoseconds: C.int32_t(moment.Nanosecond()), utc_offset: C.int32_t(offset)})
}

func (t *tape) putBigInt(number *big.Int, to *target) {
	// So that the SQL's arithmetic on it does not wrap at 64 bits.
	if to.form == unknownForm && t.forParameter && number.BitLen() < 256 {
		t.addText(C.TAPE_CHOOSE, "Int256")
	}
	if to.form == stringForm {
		t.addText(C.TAPE_TEXT, number.String())
	} else {
		t.addText(C.TAPE_NUMBER, number.String())
	}
}

func (t *tape) putAddress(address netip.Addr, to *target) {
	if !address.IsValid() {
		t.add(C.TAPE_NULL, 0)
		return
	}
	switch to.form {
	case ipv4Form:
		address = address.Unmap()
	case unknownForm, variantForm, dynamicForm, integerForm:
		if address.Is4() {
			t.addText(C.TAPE_CHOOSE, "IPv4")
		} else {
			t.addText(C.TAPE_CHOOSE, "IPv6")
		}
	}
	t.addText(C.TAPE_TEXT, address.String())
}
