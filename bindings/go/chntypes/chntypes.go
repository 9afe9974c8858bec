// Package chntypes registers the database/sql driver "chntypes". It is "chnative" with the Go types that
// clickhouse-go scans, for programs that were written for that driver. It is a module of its own, so that
// chnative depends on none of their packages.
package chntypes

import (
	"database/sql"
	"math/big"
	"net"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/paulmach/orb"
	"github.com/shopspring/decimal"

	"chnative"
)

func init() { sql.Register("chntypes", chnative.Driver{ScanType: ScanType}) }

// ScanType is for the field of chnative.Driver.
func ScanType(column chnative.ColumnType) reflect.Type {
	if len(column.Elements) != 0 {
		return reflect.TypeFor[map[string]any]()
	}
	// Within a tuple too, a Nullable stays a pointer.
	if column.Nested && column.Default.Kind() == reflect.Pointer {
		return column.Default
	}
	family, _, _ := strings.Cut(column.Name, "(")
	if goType := nestedTypes[family]; goType != nil && column.Nested {
		return goType
	}
	return types[family]
}

var types = map[string]reflect.Type{
	"Int128":          reflect.TypeFor[big.Int](),
	"Int256":          reflect.TypeFor[big.Int](),
	"UInt128":         reflect.TypeFor[big.Int](),
	"UInt256":         reflect.TypeFor[big.Int](),
	"IPv4":            reflect.TypeFor[net.IP](),
	"IPv6":            reflect.TypeFor[net.IP](),
	"Time":            reflect.TypeFor[time.Duration](),
	"Time64":          reflect.TypeFor[time.Duration](),
	"Point":           reflect.TypeFor[orb.Point](),
	"Ring":            reflect.TypeFor[orb.Ring](),
	"LineString":      reflect.TypeFor[orb.LineString](),
	"MultiLineString": reflect.TypeFor[orb.MultiLineString](),
	"Polygon":         reflect.TypeFor[orb.Polygon](),
	"MultiPolygon":    reflect.TypeFor[orb.MultiPolygon](),
}

// A whole column's UUID or Decimal stays text, which the Scan methods of these types take.
var nestedTypes = map[string]reflect.Type{
	"Int128":  reflect.TypeFor[*big.Int](),
	"Int256":  reflect.TypeFor[*big.Int](),
	"UInt128": reflect.TypeFor[*big.Int](),
	"UInt256": reflect.TypeFor[*big.Int](),
	"UUID":    reflect.TypeFor[uuid.UUID](),
	"Decimal": reflect.TypeFor[decimal.Decimal](),
}
