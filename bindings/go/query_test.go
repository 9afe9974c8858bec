package chnative_test

import (
	"database/sql"
	"testing"
	"time"

	"chnative"
)

func TestMarkersWorkWhereverALiteralWould(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		d.create("t", "id UInt8, n Nullable(UInt8), ts DateTime, name String")
		check(d.append("t", 1, nil, noon, sampleUUID))
		check(d.append("t", 2, 5, noon.Add(time.Hour), "b"))
		second := noon.Truncate(time.Second)
		for _, c := range []struct {
			query     string
			arguments []any
			want      string
		}{
			{"SELECT ? + ?", []any{1, 2}, "3"},
			{"SELECT $2 - $1 - $1", []any{1, 5}, "3"},
			{"SELECT @a || @a", []any{sql.Named("a", "x")}, "xx"},
			{"SELECT -- it's ?\n ? # it's ?\n || $$'?$$ // it's ?", []any{"a"}, "a'?"},
			{"SELECT id FROM t ORDER BY ? DESC", []any{1}, "2"},
			{"SELECT id FROM t WHERE ts IN ?", []any{[]time.Time{second}}, "1"},
			{"SELECT id FROM t WHERE id IN (?)", []any{[]int{2, 3}}, "2"},
			{"SELECT id FROM t WHERE (id, n) IN ?", []any{[][2]any{{1, nil}, {2, 5}}}, "2"},
			{"SELECT id FROM t WHERE name = ?", []any{sampleUUID}, "1"},
			{"SELECT toDecimal64(1.25, ?)", []any{1}, "1.2"},
			{"SHOW TABLES LIKE ?", []any{"t%"}, "t"},
			{"SELECT max(id) FROM ?", []any{chnative.Identifier("t")}, "2"},
			{"SELECT {p1:Array(UInt8)}[2]", []any{chnative.Literal("[1, 2]")}, "2"},
		} {
			var got string
			if err := d.db.QueryRow(c.query, c.arguments...).Scan(&got); err != nil || got != c.want {
				t.Errorf("%s gave %q, %v; want %q", c.query, got, err, c.want)
			}
		}
	})
}

func TestParametersAreChecked(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		d.create("t", "n UInt8")
		fails := func(cause, query string, arguments ...any) {
			t.Helper()
			expectFailure(t, errorOf(d.db.Exec(query, arguments...)), cause)
		}
		fails("300", "SELECT {n:UInt8}", sql.Named("n", 300))
		fails("NULL", "SELECT {s:String}", sql.Named("s", nil))
		fails("300", "INSERT INTO t VALUES (?), (?)", 1, 300)
		fails("two values", "SELECT @a", sql.Named("a", 1), sql.Named("a", 2))
		fails("two values", "INSERT INTO t VALUES (@a)", sql.Named("a", 1), sql.Named("a", 2))
		fails("2", "SELECT ?", 1, 2)
		fails("2", "SELECT ?, ?", 1)
		fails("2 values", "INSERT INTO t VALUES (?)", 1, 2)
		expect(t, len(d.texts("SELECT * FROM t")), 0)
	})
}

func TestParametersStayText(t *testing.T) {
	const text = "'); DROP TABLE t; \\N\t\x00\xff ? {s:String}"
	overBoth(t, func(t *testing.T, d database) {
		d.create("t", "s String")
		for _, query := range []string{"VALUES ({s:String})", "VALUES (@s)", "VALUES (concat(@s, ''))", "SELECT @s"} {
			must(d.db.Exec("INSERT INTO t "+query, sql.Named("s", text)))
		}
		expect(t, d.texts("SELECT * FROM t"), []string{text, text, text, text})
	})
}

func TestOptionsComeFromTheContextAndTheCall(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		inner := chnative.Context(chnative.Context(ctx, chnative.Setting("max_threads", 3), chnative.Setting("limit", 9)),
			chnative.QueryID(d.name))
		var got string
		check(d.db.QueryRowContext(inner, "SELECT concat(queryID(), getSetting('max_threads'))", chnative.Setting("max_threads", 7)).Scan(&got))
		expect(t, got, d.name+"7")
		check(d.db.QueryRowContext(inner, "SELECT getSetting('max_threads')").Scan(&got))
		expect(t, got, "3")

		d.create("t", "s String")
		must(d.db.Exec("INSERT INTO t VALUES ('a'), ('b')"))
		filters := chnative.Setting("additional_table_filters", map[string]string{"t": "s = 'b'"})
		expect(t, must(all[string](d.conn, "SELECT s FROM t", filters)), []string{"b"})
	})
}

func TestAnExternalTable(t *testing.T) {
	builder := must(chnative.NewBuilder(nil))
	defer builder.Close()
	check(builder.AddColumn("id", "UInt8"))
	check(builder.Append(3))
	check(builder.Append(4))
	block := must(builder.Finish())
	defer block.Release()
	overBoth(t, func(t *testing.T, d database) {
		expect(t, scan[int](d.db, "SELECT sum(id) FROM ids", chnative.ExternalTable("ids", block)), 7)
	})
}
