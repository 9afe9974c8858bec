package chnative_test

import (
	"database/sql"
	"encoding/json"
	"math/big"
	"net"
	"net/netip"
	"testing"
	"time"

	"chnative"
)

type level int

func (l level) String() string { return [...]string{"low", "high"}[l] }

var noon = time.Date(2024, 6, 1, 12, 0, 0, 123456789, time.UTC)

func TestGoValuesAreStoredAlikeInRowsAndParameters(t *testing.T) {
	type pair struct {
		B string
		A uint8
	}
	overBoth(t, func(t *testing.T, d database) {
		for _, c := range []struct {
			columnType string
			value      any
			stored     string
		}{
			{"UInt8", level(1), "1"},
			{"String", level(1), "high"},
			{"Enum8('low' = 7, 'high' = 9)", level(1), "high"},
			{"Decimal(9, 2)", float32(19.99), "19.99"},
			{"Int256", new(big.Int).Lsh(big.NewInt(-1), 70), "-1180591620717411303424"},
			{"Nullable(UInt8)", (*int)(nil), `\N`},
			{"Nullable(UInt8)", pointer(pointer(7)), "7"},
			{"Nullable(String)", sql.NullString{}, `\N`},
			{"Nullable(String)", []byte(nil), `\N`},
			{"UInt8", sql.NullInt64{Int64: 7, Valid: true}, "7"},
			{"Date", noon, "2024-06-01"},
			{"DateTime('UTC')", noon, "2024-06-01 12:00:00"},
			{"Time64(3)", 1500 * time.Millisecond, "00:00:01.500"},
			{"Int64", time.Second, "1000000000"},
			{"IPv4", net.ParseIP("10.0.0.1"), "10.0.0.1"},
			{"IPv6", net.ParseIP("10.0.0.1"), "::ffff:10.0.0.1"},
			{"Array(IPv6)", []netip.Addr{netip.IPv6Loopback()}, "['::1']"},
			{"UUID", [16]byte(sampleUUID), sampleUUIDText},
			{"Array(UInt8)", []byte{1, 2}, "[1,2]"},
			{"Array(UInt8)", []int(nil), "[]"},
			{"Map(UUID, Array(Date))", map[UUID][]time.Time{sampleUUID: {noon}}, "{'" + sampleUUIDText + "':['2024-06-01']}"},
			{"Map(String, String)", map[string]string{"b": "'", "a": ""}, `{'a':'','b':'\''}`},
			{"Map(String, UInt8)", []pair{{"z", 1}, {"a", 2}}, "{'z':1,'a':2}"},
			{"Tuple(a UInt8, b String)", pair{"x", 1}, "(1,'x')"},
			{"Tuple(String, UInt8)", pair{"x", 1}, "('x',1)"},
			{"Ring", [][2]float64{{1, 2}}, "[(1,2)]"},
			{"JSON", pair{"x", 1}, `{"A":1,"B":"x"}`},
			{"JSON", json.RawMessage(`{"a": [1]}`), `{"a":[1]}`},
			{"JSON", map[string]any{"a": map[string]int{"b": 1}}, `{"a":{"b":1}}`},
		} {
			d.create("t", "c "+c.columnType)
			if err := d.append("t", c.value); err != nil {
				t.Errorf("%#v into %s: %v", c.value, c.columnType, err)
			}
			if _, err := d.db.Exec("INSERT INTO t SELECT {p1:"+c.columnType+"}", c.value); err != nil {
				t.Errorf("%#v for %s: %v", c.value, c.columnType, err)
			}
			expect(t, d.texts("SELECT * FROM t"), []string{c.stored, c.stored})
		}
	})
}

func TestValuesThatHaveNoMeaningAreRefused(t *testing.T) {
	d := newDatabase(t, url)
	d.create("t", "c Dynamic")
	endless := []any{nil}
	endless[0] = endless
	expectFailure(t, d.append("t", endless), "refers to itself")
	expectFailure(t, d.append("t", make(chan int)), `row 0, column "c": no ClickHouse type takes a chan int`)
	expectFailure(t, d.append("t", net.IP{1}), "4 or 16 bytes")
	expectFailure(t, d.append("t", 1, 2), "2 values for 1 columns")
	expectFailure(t, d.append("t", chnative.NewVariant(300, "UInt8")), "300")
	expect(t, len(d.texts("SELECT * FROM t")), 0)
}

func TestADynamicTakesTheGoTypeOrTheStatedOne(t *testing.T) {
	d := newDatabase(t, url)
	d.create("t", "c Dynamic")
	for _, value := range []any{int8(1), []string{"a"}, sampleUUID, chnative.NewVariant(noon, "Date"), netip.IPv6Loopback()} {
		check(d.append("t", value))
	}
	expect(t, d.texts("SELECT dynamicType(c) AS name FROM t ORDER BY name"), []string{"Array(String)", "Date", "IPv6", "Int8", "UUID"})
	date := one[chnative.Variant](d.conn, "SELECT toDate('2024-06-01')::Dynamic")
	expect(t, []any{date.Type(), date.Any()}, []any{"Date", noon.Truncate(24 * time.Hour)})
	expect(t, scan[chnative.Variant](d.db, "SELECT 1::Int8::Dynamic"), chnative.NewVariant(int8(1), "Int8"))
}

func expectRead[T any](t *testing.T, d database, expression string, want T) {
	t.Helper()
	query := "SELECT " + expression + " AS c"
	rows, err := all[struct{ C T }](d.conn, query)
	if err != nil {
		t.Errorf("%s: %v", expression, err)
		return
	}
	expect(t, rows[0].C, want)
	var scanned T
	if err := d.db.QueryRow(query, chnative.ScanAs[T]("c")).Scan(&scanned); err != nil {
		t.Errorf("%s, scanned: %v", expression, err)
	}
	expect(t, scanned, want)
}

func TestColumnsAreReadAsTheTypeThatIsAskedFor(t *testing.T) {
	type point struct{ X, Y float64 }
	const id = "toUUID('" + sampleUUIDText + "')"
	overBoth(t, func(t *testing.T, d database) {
		expectRead(t, d, "200", 200)
		expectRead(t, d, "1", true)
		expectRead(t, d, "toInt128(-5)", int8(-5))
		expectRead(t, d, "[toInt256(-5)]", []*big.Int{big.NewInt(-5)})
		expectRead(t, d, "toDecimal64('19.99', 2)", 19.99)
		expectRead(t, d, "toDecimal64('19.99', 2)", "19.99")
		expectRead(t, d, "'b'::Enum8('a' = 0, 'b' = 1)", level(1))
		expectRead(t, d, "[NULL, 'a']::Array(Nullable(Enum8('a' = 5)))", []*string{nil, pointer("a")})
		expectRead(t, d, "NULL::Nullable(UInt8)", (*uint8)(nil))
		expectRead(t, d, "toLowCardinality(toNullable('a'))", sql.NullString{String: "a", Valid: true})
		expectRead(t, d, "toIntervalMinute(3)", 3*time.Minute)
		expectRead(t, d, "'-01:00:00.5'::Time64(3)", -time.Hour-time.Second/2)
		expectRead(t, d, id, sampleUUID)
		expectRead(t, d, "map("+id+", ["+id+"])", map[UUID][]UUID{sampleUUID: {sampleUUID}})
		expectRead(t, d, "toIPv4('10.0.0.1')", net.IP{10, 0, 0, 1})
		expectRead(t, d, "[toIPv6('::1')]", []netip.Addr{netip.IPv6Loopback()})
		expectRead(t, d, "'ab'::FixedString(2)", [2]byte{'a', 'b'})
		expectRead(t, d, "map('z', 1, 'a', 2, 'z', 3)", [][]any{{"z", uint8(1)}, {"a", uint8(2)}, {"z", uint8(3)}})
		expectRead(t, d, "CAST((2, 1), 'Tuple(y UInt8, x UInt8)')", point{1, 2})
		expectRead(t, d, "CAST((2, 1), 'Tuple(y UInt8, x UInt8)')", map[string]int{"x": 1, "y": 2})
		expectRead(t, d, "CAST([(1, 2)], 'Ring')", [][2]float64{{1, 2}})
		expectRead(t, d, `'{"a": {"b": 1}}'::JSON`, map[string]any{"a": map[string]any{"b": int64(1)}})
		expectRead(t, d, `'{"a": 1}'::JSON`, json.RawMessage(`{"a":1}`))
		expectRead(t, d, `'{"X": 1.5}'::JSON`, point{X: 1.5})
	})
}

func TestAValueThatDoesNotFitItsGoTypeIsAnError(t *testing.T) {
	conn := connect(t)
	expectFailure(t, errorOf(all[int8](conn, "SELECT 200 AS n")), `column "n": 200 is out of range for int8`)
	expectFailure(t, errorOf(all[uint64](conn, "SELECT -1")), "-1")
	expectFailure(t, errorOf(all[int](conn, "SELECT 1.5")), "1.5")
	expectFailure(t, errorOf(all[float32](conn, "SELECT 1e300")), "out of range")
	expectFailure(t, errorOf(all[bool](conn, "SELECT 2")), "out of range")
	expectFailure(t, errorOf(all[int](conn, "SELECT NULL::Nullable(UInt8)")), "use a pointer")
	expectFailure(t, errorOf(all[time.Time](conn, "SELECT 1")), "UInt8 cannot be read into a time.Time")
	expectFailure(t, errorOf(all[time.Duration](conn, "SELECT toIntervalMonth(1)")), "Month")
	expectFailure(t, errorOf(all[[2]int](conn, "SELECT [1]")), "1 elements do not fit")
}

func TestTimesKeepTheirMomentAndTakeTheColumnsZone(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		for _, moment := range []time.Time{time.UnixMilli(1_700_000_000_123), time.UnixMilli(-250), time.Unix(5, 0)} {
			got := scan[time.Time](d.db, "SELECT {p1:DateTime64(3, 'Asia/Seoul')}", moment)
			expect(t, []any{got.UnixNano(), got.Location().String()}, []any{moment.UnixNano(), "Asia/Seoul"})
		}
		got := scan[time.Time](d.db, "SELECT {p1:DateTime}", time.Unix(5, 0), chnative.Setting("session_timezone", "Europe/Oslo"))
		expect(t, []any{got.Unix(), got.Location().String()}, []any{int64(5), "Europe/Oslo"})
		got = scan[time.Time](d.db, "SELECT toDateTime(0, 'Fixed/UTC+05:30:00')")
		expect(t, got.Format(time.RFC3339), "1970-01-01T05:30:00+05:30")

		const document = `SELECT '{"t": "2024-06-01 21:00:00"}'::JSON(t DateTime('Asia/Tokyo'))`
		expect(t, scan[string](d.db, document), `{"t":"2024-06-01T12:00:00Z"}`)
		expect(t, one[chnative.JSON](d.conn, document)["t"].(time.Time).Unix(), noon.Unix())
	})
}

func TestGosUnsetTimeIsTheStartOf1970InARow(t *testing.T) {
	d := newDatabase(t, url)
	d.create("t", "d Date, t DateTime('UTC')")
	check(d.append("t", time.Time{}, time.Time{}))
	expect(t, d.texts("SELECT * FROM t"), []string{"1970-01-01\t1970-01-01 00:00:00"})
}

func TestSlicesOfUUIDsAreInTheOrderOfTheirText(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		d.create("t", "id UUID, maybe Nullable(UUID), ids Array(UUID)")
		insert := must(d.conn.Insert(ctx, d.name+".t", nil))
		defer insert.Close()
		builder := must(insert.NewBuilder())
		defer builder.Close()
		check(chnative.SetValues(builder.Slot(0), []UUID{sampleUUID}))
		check(chnative.SetValues(builder.Slot(1).Child(0), []UUID{sampleUUID}))
		check(builder.Slot(2).SetOffsets([]uint64{0, 1}))
		check(builder.Slot(2).Child(0).SetBytes(sampleUUID[:], 16))
		block := must(builder.Finish())
		defer block.Release()
		check(insert.Write(block))
		check(insert.Finish())
		expect(t, d.texts("SELECT arrayJoin([id, maybe, ids[1]]) FROM t"), []string{sampleUUIDText, sampleUUIDText, sampleUUIDText})
		expect(t, must(chnative.Values[UUID](block.Column(0))), []UUID{sampleUUID})
	})
}

func TestADayOutOfRangeIsRefusedInASlice(t *testing.T) {
	builder := must(chnative.NewBuilder(nil))
	defer builder.Close()
	check(builder.AddColumn("day", "Date32"))
	check(chnative.SetValues(builder.Slot(0), []int32{1 << 30}))
	expectFailure(t, errorOf(builder.Finish()), "day")
}
