package chnative_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"chnative"
)

func TestEachTypeHasItsGoValue(t *testing.T) {
	db, seven := openDB(t, url), int32(7)
	for expression, want := range map[string]any{
		"18446744073709551615":                uint64(1<<64 - 1),
		"-1::Int8":                            int8(-1),
		"1.5::BFloat16":                       float32(1.5),
		"true":                                true,
		"NULL":                                nil,
		"'a\\0\\t'":                           "a\x00\t",
		"toLowCardinality(toNullable('key'))": "key",
		"'ab'::FixedString(3)":                "ab\x00",
		"'b'::Enum8('a' = 1, 'b' = 2)":        "b",
		"'12.50'::Decimal(9, 2)":              "12.5",
		"toIPv4('10.0.0.1')":                  "10.0.0.1",
		"toDate32('1969-12-31')":              time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC),
		"[['a'], []]":                         [][]string{{"a"}, {}},
		"[7, NULL]::Array(Nullable(Int32))":   []*int32{&seven, nil},
		"map('k', [1], 'k', [2])":             map[string][]uint8{"k": {1}},
		"map([1], 2)":                         [][]any{{[]uint8{1}, uint8(2)}},
		"(1, 'a', NULL)":                      []any{uint8(1), "a", nil},
		"[toInt64(1)::Dynamic, toString(2)::Dynamic, NULL]": []any{int64(1), "2", nil},
		`'{"a": {"b": 1}}'::JSON`:                           []byte(`{"a":{"b":1}}`),
	} {
		var got any
		check(db.QueryRow("SELECT " + expression).Scan(&got))
		expect(t, got, want)
	}
}

func TestRowsSpanBlocksAndTellTheirTypes(t *testing.T) {
	rows := must(openDB(t, url).Query("SELECT number AS n, nullIf('', '') FROM numbers(1000) SETTINGS max_block_size = 70"))
	types := must(rows.ColumnTypes())
	nullable, _ := types[1].Nullable()
	expect(t, []any{types[0].Name(), types[0].ScanType().String(), types[1].DatabaseTypeName(), nullable},
		[]any{"n", "uint64", "Nullable(String)", true})
	total := 0
	for rows.Next() {
		var n int
		var text *string
		check(rows.Scan(&n, &text))
		total += n
	}
	check(rows.Err())
	expect(t, total, 499_500)
}

func TestFailuresReachRowsErrAndLeaveTheDatabaseUsable(t *testing.T) {
	db := openDB(t, url)
	rows := must(db.Query(failsMidway))
	for rows.Next() {
	}
	expectFailure(t, rows.Err(), "midway")

	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	err := db.QueryRowContext(brief, endless).Scan(new(int))
	expect(t, errors.Is(err, context.DeadlineExceeded), true)
	check(db.Ping())
}

func TestRawGivesTheConnection(t *testing.T) {
	conn := must(openDB(t, url).Conn(ctx))
	defer conn.Close()
	check(conn.Raw(func(raw any) error {
		expect(t, sum(raw.(*chnative.DriverConn).Conn, "SELECT 7::UInt64"), uint64(7))
		return nil
	}))
}
