package chnative_test

import (
	"slices"
	"strings"
	"testing"

	"chnative"
)

type owner struct{ UserID uint32 }

type visit struct {
	owner
	Page    string   `ch:"url"`
	Tags    []string `db:"labels"`
	Seconds *float64
	Note    string `ch:"-"`
}

func TestStructsGoByName(t *testing.T) {
	visits := []visit{{owner{1}, "/a", []string{"x", "y"}, pointer(1.5), ""}, {owner{2}, "/b", []string{}, nil, ""}}
	overBoth(t, func(t *testing.T, d database) {
		d.create("t", "seconds Nullable(Float64), labels Array(String), url String, user_id UInt32, twice UInt64 DEFAULT user_id * 2")
		check(chnative.InsertRows(ctx, d.conn, d.name+".t", visits))
		expect(t, d.texts("SELECT * FROM t"), []string{"1.5\t['x','y']\t/a\t1\t2", "\\N\t[]\t/b\t2\t4"})
		expect(t, must(all[visit](d.conn, "SELECT * EXCEPT twice FROM t")), visits)

		expectFailure(t, errorOf(all[visit](d.conn, "SELECT * FROM t WHERE 0")), `no field for "twice"`)
		expectFailure(t, chnative.InsertRows(ctx, d.conn, "t", []struct{ Stray int }{{1}}), "no column for the field Stray")
		expectFailure(t, chnative.InsertRows(ctx, d.conn, "t", []*visit{&visits[0], nil}), "row 1 is nil")
		expect(t, d.texts("SELECT count() FROM t"), []string{"2"})
	})
}

func TestARowCanAskForTheDefault(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		d.create("t", "a UInt8, b UInt8 DEFAULT a + 1")
		check(d.append("t", 1, chnative.Default{}))
		expect(t, d.texts("SELECT * FROM t"), []string{"1\t2"})
	})
}

type line struct {
	N    int
	Text string
}

// manyLines fill several blocks.
func manyLines() []line {
	return slices.Repeat([]line{{1, strings.Repeat("x", 100_000)}}, 800)
}

func TestRowsInMemoryAreAllCheckedBeforeOneIsSent(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		must(d.conn.Exec(ctx, "CREATE TABLE t (n UInt8, text String EPHEMERAL) ENGINE = Memory"))
		type tagged struct {
			N    int    `ch:"n"`
			Text string `ch:"text"`
		}
		var rows []tagged
		for _, l := range append(manyLines(), line{N: -1}) {
			rows = append(rows, tagged(l))
		}
		eachBlock := chnative.Setting("min_insert_block_size_rows", 1)
		expectFailure(t, chnative.InsertRows(ctx, d.conn, "t", rows, eachBlock), "row 800")
		expect(t, d.texts("SELECT count() FROM t"), []string{"0"})
		check(chnative.InsertRows(ctx, d.conn, "t", rows[:800], eachBlock))
		expect(t, d.texts("SELECT count() FROM t"), []string{"800"})
	})
}

func TestAStreamOfStructsIsSentInBlocks(t *testing.T) {
	d := newDatabase(t, url)
	must(d.conn.Exec(ctx, "CREATE TABLE t (n UInt8, text String) ENGINE = Null"))
	must(d.conn.Exec(ctx, "CREATE MATERIALIZED VIEW blocks ENGINE = Memory AS SELECT count() AS size FROM t"))
	check(chnative.InsertSeq(ctx, d.conn, "t", slices.Values(manyLines()), chnative.Setting("min_insert_block_size_rows", 1)))
	expect(t, d.texts("SELECT count() > 1, sum(size) FROM blocks"), []string{"1\t800"})
}

func TestRowsThatAreKeptDoNotChange(t *testing.T) {
	type row struct {
		Text string
		List []uint64
	}
	rows := must(all[row](connect(t), "SELECT toString(number) AS text, [number] AS list FROM numbers(5) SETTINGS max_block_size = 2"))
	_ = append(rows[0].List, 9)
	expect(t, rows, []row{{"0", []uint64{0}}, {"1", []uint64{1}}, {"2", []uint64{2}}, {"3", []uint64{3}}, {"4", []uint64{4}}})
}

func TestLeavingTheLoopFreesTheConnection(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		for _, err := range chnative.Select[uint64](ctx, d.conn, "SELECT number FROM system.numbers") {
			check(err)
			break
		}
		expect(t, one[int](d.conn, "SELECT 7"), 7)
	})
}
