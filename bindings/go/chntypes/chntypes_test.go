package chntypes_test

import (
	"database/sql"
	"math/big"
	"net"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/paulmach/orb"
	"github.com/shopspring/decimal"

	_ "chnative/chntypes"
)

func TestColumnsScanIntoTheUsualTypes(t *testing.T) {
	const id = "00112233-4455-6677-8899-aabbccddeeff"
	wide := new(big.Int).Lsh(big.NewInt(1), 100)
	address := net.ParseIP("2001:db8::1")
	cases := map[string]any{
		"bitShiftLeft(toInt128(1), 100)":                *wide,
		"[bitShiftLeft(toUInt256(1), 100)]":             []*big.Int{wide},
		"[toNullable(bitShiftLeft(toInt256(1), 100))]":  []*big.Int{wide},
		"toIPv6('2001:db8::1')":                         address,
		"[toIPv6('2001:db8::1'), NULL]":                 []*net.IP{&address, nil},
		"toUUID('" + id + "')":                          uuid.MustParse(id),
		"[toUUID('" + id + "')]":                        []uuid.UUID{uuid.MustParse(id)},
		"toDecimal64('19.99', 2)":                       decimal.New(1999, -2),
		"map('a', toDecimal64('19.99', 2))":             map[string]decimal.Decimal{"a": decimal.New(1999, -2)},
		"CAST('01:02:03', 'Time')":                      3723 * time.Second,
		"CAST((1, 2), 'Point')":                         orb.Point{1, 2},
		"CAST([[(1, 2), (3, 4)]], 'Polygon')":           orb.Polygon{{{1, 2}, {3, 4}}},
		"CAST((1, 'x'), 'Tuple(n UInt8, name String)')": map[string]any{"n": uint8(1), "name": "x"},
		"(1, 'x')": []any{uint8(1), "x"},
	}
	db, err := sql.Open("chntypes", os.Getenv("CHN_TEST_URL"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for expression, want := range cases {
		got := reflect.New(reflect.TypeOf(want))
		if err := db.QueryRow("SELECT " + expression).Scan(got.Interface()); err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if !reflect.DeepEqual(got.Elem().Interface(), want) {
			t.Errorf("%s: got %#v, want %#v", expression, got.Elem().Interface(), want)
		}
	}
}
