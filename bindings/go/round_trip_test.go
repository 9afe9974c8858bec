package chnative_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"chnative"
)

var seeds = flag.Uint64("seeds", 60, "how many random types to read and insert back")

var scalarTypes = []string{
	"Int8", "Int16", "Int32", "Int64", "Int128", "Int256", "UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "UInt256",
	"Bool", "Float32", "Float64", "Decimal(9, 2)", "Decimal(18, 18)", "Decimal(38, 0)", "Decimal(76, 30)",
	"String", "FixedString(5)", "FixedString(16)", "UUID", "IPv4", "IPv6", "Enum8('a' = 5, 'b\\'c' = -1)",
	"Enum16('1' = 2, '2' = 1000)", "Date", "Date32", "DateTime", "DateTime('Asia/Tokyo')", "DateTime64(3)",
	"DateTime64(9, 'America/New_York')", "DateTime64(6, 'Fixed/UTC+05:30:00')",
}

func pick(random *rand.Rand, among ...string) string { return among[random.IntN(len(among))] }

func randomType(random *rand.Rand, depth int) string {
	inner := func() string { return randomType(random, depth-1) }
	switch choice := random.IntN(3 + 2*depth); {
	case choice == 0:
		return pick(random, scalarTypes...)
	case choice == 1:
		return "Nullable(" + pick(random, scalarTypes...) + ")"
	case choice == 2:
		return "LowCardinality(" + pick(random, "String", "Nullable(String)", "Date", "Nullable(Int32)", "UUID") + ")"
	}
	switch random.IntN(4) {
	case 0:
		return "Array(" + inner() + ")"
	case 1:
		return "Tuple(" + inner() + ", " + inner() + ")"
	case 2:
		return "Tuple(a " + inner() + ", b " + inner() + ")"
	}
	return "Map(" + pick(random, "String", "UInt16", "UUID", "Date", "Int128") + ", " + inner() + ")"
}

// randomColumn returns a type, and a query whose column c has random values of it.
func randomColumn(seed uint64) (columnType, query string) {
	random := rand.New(rand.NewPCG(seed, 0))
	first, second := randomType(random, 3), randomType(random, 2)
	columnType, value := first, "x"
	isNullable := func(name string) bool { return strings.Contains(name[:min(len(name), 24)], "Nullable") }
	either := "if(n % 3 = 0, NULL, if(n % 3 = 1, CAST(x, 'Dynamic'), CAST(y, 'Dynamic')))"
	switch shape := random.IntN(6); {
	case shape == 0:
		columnType, value = "Dynamic", either
	case shape == 1:
		columnType, value = "Array(Dynamic)", "[CAST(x, 'Dynamic'), CAST(y, 'Dynamic')]"
	case shape == 2 && first != second && !isNullable(first) && !isNullable(second):
		columnType, value = "Variant("+first+", "+second+")", either
	}
	// A Go map keeps neither the order of its keys nor a repeated one.
	longest := 3
	if strings.Contains(first+second, "Map(") {
		longest = 1
	}
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	return columnType, fmt.Sprintf("SELECT rowNumberInAllBlocks(), CAST(%s, '%s') FROM generateRandom('n UInt8, x %s, y %s', %d, 6, %d) LIMIT 40",
		value, quote(columnType), quote(first), quote(second), seed, longest)
}

// expectRoundTrip copies the table src through structs, through database/sql and as blocks.
func expectRoundTrip(t *testing.T, d database, columnType, fill string) {
	t.Helper()
	d.create("src", "id UInt64, c "+columnType)
	must(d.conn.Exec(ctx, "INSERT INTO src "+fill))
	type row struct{ ID, C any }
	copiers := map[string]func() error{
		"structs": func() error {
			rows, err := all[row](d.conn, "SELECT * FROM src")
			if err != nil {
				return err
			}
			return chnative.InsertRows(ctx, d.conn, "dst", rows)
		},
		"database/sql": func() error {
			var read []row
			rows := must(d.db.Query("SELECT * FROM src"))
			for rows.Next() {
				var next row
				check(rows.Scan(&next.ID, &next.C))
				read = append(read, next)
			}
			if rows.Err() != nil {
				return rows.Err()
			}
			batch := must(d.db.Begin())
			defer batch.Rollback()
			for _, next := range read {
				if _, err := batch.Exec("INSERT INTO dst VALUES (?, ?)", next.ID, next.C); err != nil {
					return err
				}
			}
			return batch.Commit()
		},
		"blocks": func() error {
			source := must(chnative.Connect(ctx, d.url))
			defer source.Close()
			result := must(source.Query(ctx, "SELECT * FROM src"))
			defer result.Close()
			insert := must(d.conn.Insert(ctx, "dst", nil))
			defer insert.Close()
			if err := insert.WriteResult(result); err != nil {
				return err
			}
			return insert.Finish()
		},
	}
	// RowBinary holds each value's bits and its own type. It has a JSON's paths in no fixed order.
	exact := "hex(formatRow('RowBinary', c))"
	if strings.HasPrefix(columnType, "JSON") {
		exact = "JSONAllPathsWithTypes(c)"
	}
	contents := func(table string) []string { return d.texts("SELECT " + exact + ", c FROM " + table + " ORDER BY id") }
	want := contents("src")
	expect(t, len(want) > 0, true)
	for way, copyRows := range copiers {
		d.create("dst", "id UInt64, c "+columnType)
		if err := copyRows(); err != nil {
			t.Errorf("%s, by %s: %v", fill, way, err)
			continue
		}
		got := contents("dst")
		expect(t, len(got), len(want))
		for i := range got {
			// A NaN need not keep its bits.
			_, gotText, _ := strings.Cut(got[i], "\t")
			_, wantText, _ := strings.Cut(want[i], "\t")
			if gotText != wantText || got[i] != want[i] && !strings.Contains(wantText, "nan") {
				t.Errorf("%s, by %s:\n got %q\nwant %q", fill, way, got[i], want[i])
				break
			}
		}
	}
}

func TestRandomValuesInsertBackEqual(t *testing.T) {
	transports := []database{newDatabase(t, url), newDatabase(t, httpURL)}
	for seed := range *seeds {
		columnType, query := randomColumn(seed)
		expectRoundTrip(t, transports[seed%2], columnType, query)
	}
}

// These are of the types that the server makes no random values of.
func TestChosenValuesInsertBackEqual(t *testing.T) {
	const rings = "[[(0., 0.), (1., 0.), (1., 1.)]]"
	overBoth(t, func(t *testing.T, d database) {
		for _, c := range [][2]string{
			{"Geometry", "CAST(" + rings + ", 'Polygon')"},
			{"Geometry", "CAST(" + rings + ", 'MultiLineString')"},
			{"Geometry", "CAST((1., 2.), 'Point')"},
			{"MultiPolygon", "[" + rings + "]"},
			{"BFloat16", "1.5"},
			{"Time", "'-100:00:01'"},
			{"Time64(9)", "'12:00:00.000000001'"},
			{"Dynamic", "toIntervalDay(3)"},
			{"Dynamic", "unhex('ff00')"},
			{"Dynamic", "[]"},
			{"Dynamic", `'{"a": 1}'::JSON`},
			{"Dynamic(max_types = 0)", "[toDate('2024-05-01')]"},
			{"Nullable(Enum8('a' = 5))", "NULL"},
			{"DateTime64(3, 'UTC')", "'0001-01-01 00:00:00'"},
			{"AggregateFunction(uniq, UInt8)", "uniqState(1)"},
			{"SimpleAggregateFunction(max, Nullable(DateTime))", "now()"},
			{"QBit(Float32, 3)", "[1, 2, 3.5]"},
			{"JSON", `'{"a": 1.0, "b": 1e20, "c": {"d": [1, null], "e": [{"f": "x"}]}, "g": 18446744073709551615}'`},
			{"JSON", `'{"t": "2024-06-01 12:00:00.123456789", "u": "2024-06-01 12:00:00", "d": "2024-06-01"}'`},
			{"JSON(t DateTime('Asia/Tokyo'), n Decimal(20, 2), i UUID)", `'{"t": "2024-06-01 12:00:00", "n": "123456789012345678.91"}'`},
			{"JSON(max_dynamic_paths = 0)", `'{"a": [1.5], "b": {"c": true}}'`},
			{"Array(JSON)", `['{"a": 1}', '{}']`},
		} {
			expectRoundTrip(t, d, c[0], "SELECT 0, "+c[1])
		}
	})
}
