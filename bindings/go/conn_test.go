package chnative_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"chnative"
)

const (
	failsMidway = "SELECT throwIf(number = 5000, 'midway') FROM numbers(9000) SETTINGS max_block_size = 100, max_threads = 1"
	endless     = "SELECT count() FROM system.numbers WHERE sleep(0.1) = 0"
	thrown      = 395
)

func sum(conn *chnative.Conn, sql string) (total uint64) {
	result := must(conn.Query(ctx, sql))
	defer result.Close()
	for block, err := range result.Blocks() {
		for _, value := range must(chnative.Values[uint64](must(block, err).Column(0))) {
			total += value
		}
	}
	return total
}

func TestAnInsertLargerThanTheSocketBuffersIsReadBack(t *testing.T) {
	conn := connect(t)
	must(conn.Exec(ctx, "CREATE TEMPORARY TABLE t (n UInt64, tags Array(String))"))
	insert := must(conn.Insert(ctx, "t", []string{"n", "tags"}))
	defer insert.Close()
	builder := must(insert.NewBuilder())
	defer builder.Close()

	numbers, offsets := make([]uint64, 2_000_000), make([]uint64, 2_000_001)
	for row := range numbers {
		numbers[row], offsets[row+1] = uint64(row), 2
	}
	expectFailure(t, chnative.SetValues(builder.Slot(0), []float64{1}), "not float64")
	check(chnative.SetValues(builder.Slot(0), numbers))
	check(builder.Slot(1).SetOffsets(offsets))
	check(builder.Slot(1).Child(0).SetStrings([]string{"a", "bc"}))
	block := must(builder.Finish())
	defer block.Release()
	check(insert.Write(block))
	check(insert.Finish())
	expect(t, sum(conn, "SELECT n FROM t"), uint64(1_999_999*1_000_000))
	expect(t, sum(conn, "SELECT n + 1 FROM t WHERE tags = ['a', 'bc']"), uint64(1))
}

func TestAnExceptionInMidResult(t *testing.T) {
	conn := connect(t)
	result := must(conn.Query(ctx, failsMidway))
	var blocks int
	var failure *chnative.Error
	for _, err := range result.Blocks() {
		if !errors.As(err, &failure) {
			blocks++
		}
	}
	result.Close()
	expect(t, []any{blocks > 0, failure.Code, failure.ConnectionAlive, failure.Transient}, []any{true, thrown, true, false})
	check(conn.Ping(ctx))
}

func TestAContextCancels(t *testing.T) {
	conn := connect(t)
	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_, err := conn.Exec(brief, endless)
	expect(t, errors.Is(err, context.DeadlineExceeded), true)
	expect(t, sum(conn, "SELECT 7::UInt64"), uint64(7))
}

func TestABlockOutlivesItsConnection(t *testing.T) {
	conn := connect(t)
	result := must(conn.Query(ctx, "SELECT number FROM numbers(3)"))
	block := must(result.Next())
	conn.Close()
	result.Close()
	column := block.Column(0)
	expect(t, must(chnative.Values[uint64](column)), []uint64{0, 1, 2})
	_, err := chnative.Values[int64](column)
	expectFailure(t, err, "not int64")

	block.Release()
	_, err = chnative.Values[uint64](column)
	expectFailure(t, err, "NULL")
}

func TestAWaitForAPoolEndsWithItsContextOrAFreePlace(t *testing.T) {
	pool := must(chnative.NewPool(url + "?pool_size=1"))
	defer pool.Close()
	first := must(pool.Acquire(ctx))
	brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, err := pool.Acquire(brief)
	expect(t, errors.Is(err, context.DeadlineExceeded), true)

	time.AfterFunc(50*time.Millisecond, first.Close)
	second := must(pool.Acquire(ctx))
	defer second.Close()
	check(second.Ping(ctx))
}

func TestAnInsertReturnsRows(t *testing.T) {
	for _, variable := range []string{"CHN_TEST_URL_26_11", "CHN_TEST_HTTP_URL_26_11"} {
		conn := connectTo(t, os.Getenv(variable))
		must(conn.Exec(ctx, "CREATE TEMPORARY TABLE t (n UInt64, twice UInt64 DEFAULT 2 * n)"))
		insert := must(conn.Insert(ctx, "t", []string{"n"}, chnative.Returning("twice")))
		check(insert.Append(20))
		check(insert.Append(1))
		returned := must(insert.FinishReturning())
		expect(t, sum(conn, "INSERT INTO t (n) RETURNING (SELECT twice) VALUES (4)"), uint64(8))
		block := must(returned.Next())
		expect(t, must(chnative.Values[uint64](block.Column(0))), []uint64{40, 2})
		block.Release()
		returned.Close()
		expect(t, sum(conn, "SELECT n FROM t"), uint64(25))
	}
}
