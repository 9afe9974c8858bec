package chnative_test

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"chnative"
)

// tunnel takes any address to the test server, and keeps what it was asked for.
type tunnel struct {
	asked  []string
	remote net.Conn
}

func (to *tunnel) dial(ctx context.Context, address string) (_ net.Conn, err error) {
	to.asked = append(to.asked, address)
	if address == "down" {
		return nil, errors.New("no way there")
	}
	to.remote, err = new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(url, "clickhouse://"))
	return to.remote, err
}

func TestADialerCarriesMuchDataBothWays(t *testing.T) {
	var to tunnel
	db := sql.OpenDB(must(chnative.Driver{Dial: to.dial}.OpenConnector("clickhouse://down,up:1")))
	defer db.Close()
	text := strings.Repeat("0123456789", 1_000_000)
	var back string
	conn := must(db.Conn(ctx))
	defer conn.Close()
	must(conn.ExecContext(ctx, "CREATE TEMPORARY TABLE t (s String)"))
	must(conn.ExecContext(ctx, "INSERT INTO t VALUES (?)", text))
	check(conn.QueryRowContext(ctx, "SELECT s FROM t").Scan(&back))
	expect(t, []any{back == text, to.asked}, []any{true, []string{"down", "up:1"}})
}

func TestADialedConnectionIsCancelledOrLostAndLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	var to tunnel
	conn := must(chnative.Dial(ctx, "clickhouse://up", to.dial))
	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	expect(t, errors.Is(errorOf(conn.Exec(brief, endless)), context.DeadlineExceeded), true)
	expect(t, sum(conn, "SELECT 7::UInt64"), uint64(7))

	time.AfterFunc(50*time.Millisecond, func() { _ = to.remote.Close() })
	expectFailure(t, errorOf(conn.Exec(ctx, endless)), "closed the connection")
	conn.Close()
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the relay's goroutines did not end")
		}
	}
}
