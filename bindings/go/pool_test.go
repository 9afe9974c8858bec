package chnative_test

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestDatabaseSQLLendsAConnectionAsItWasOpened(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		db := openDB(t, d.url)
		db.SetMaxOpenConns(1)
		must(db.Exec("SET max_threads = 37"))
		expect(t, scan[bool](db, "SELECT getSetting('max_threads') = 37"), false)
		must(db.Exec("CREATE TEMPORARY TABLE ev (n UInt8)"))
		expectFailure(t, errorOf(db.Exec("INSERT INTO ev VALUES (1)")), "ev")
	})
}

func TestAConnectionThatIsStillCancellingIsNotLent(t *testing.T) {
	db := openDB(t, url)
	db.SetMaxOpenConns(1)
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	_, err := db.ExecContext(ctx, "SELECT sleep(3)")
	expect(t, errors.Is(err, context.DeadlineExceeded), true)
	expect(t, db.Stats().OpenConnections, 0)
	expect(t, scan[int](db, "SELECT 1"), 1)
}

func TestRowsAffectedLeavesOutMaterializedViews(t *testing.T) {
	overBoth(t, func(t *testing.T, d database) {
		db := openDB(t, d.url)
		must(db.Exec("CREATE TABLE t (n UInt8) ENGINE = Memory"))
		must(db.Exec("CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT n FROM t"))
		expect(t, must(must(db.Exec("INSERT INTO t VALUES (1), (2), (3)")).RowsAffected()), int64(3))
	})
}

func TestIsClosed(t *testing.T) {
	conn := connect(t)
	expect(t, conn.IsClosed(), false)
	conn.Close()
	expect(t, conn.IsClosed(), true)
}
