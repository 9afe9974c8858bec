package chnative_test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"chnative"
)

var (
	ctx     = context.Background()
	url     = os.Getenv("CHN_TEST_URL")
	httpURL = os.Getenv("CHN_TEST_HTTP_URL")
)

// UUID is as the usual packages declare it, so that this module needs none of them.
type UUID [16]byte

const sampleUUIDText = "00112233-4455-6677-8899-aabbccddeeff"

var sampleUUID = UUID{0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88, 0x99, 0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func pointer[T any](value T) *T { return &value }

func expect(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func expectFailure(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one with %q", err, cause)
	}
}

func connectTo(t *testing.T, url string) *chnative.Conn {
	conn := must(chnative.Connect(ctx, url))
	t.Cleanup(conn.Close)
	return conn
}

func connect(t *testing.T) *chnative.Conn { return connectTo(t, url) }

// openDB has one connection, so that each call gets the last one's if the pool keeps it.
func openDB(t *testing.T, url string) *sql.DB {
	db := must(sql.Open("chnative", url))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { check(db.Close()) })
	return db
}

// database is one that lasts for a test, with the ways into it.
type database struct {
	name, url string
	conn      *chnative.Conn
	db        *sql.DB
}

func newDatabase(t *testing.T, server string) database {
	name, admin := fmt.Sprintf("go_%x", rand.Uint64()), connect(t)
	must(admin.Exec(ctx, "CREATE DATABASE "+name+" ENGINE = Memory"))
	t.Cleanup(func() { must(admin.Exec(ctx, "DROP DATABASE "+name)) })
	url := server + "/" + name + "?async_insert=0&enable_time_time64_type=1&allow_suspicious_variant_types=1" +
		"&allow_suspicious_low_cardinality_types=1"
	return database{name, url, connectTo(t, url), openDB(t, url)}
}

func overBoth(t *testing.T, test func(*testing.T, database)) {
	t.Run("tcp", func(t *testing.T) { test(t, newDatabase(t, url)) })
	t.Run("http", func(t *testing.T) { test(t, newDatabase(t, httpURL)) })
}

func (d database) create(table, columns string) {
	must(d.conn.Exec(ctx, "DROP TABLE IF EXISTS "+table))
	must(d.conn.Exec(ctx, "CREATE TABLE "+table+" ("+columns+") ENGINE = Memory"))
}

// texts has the server write each row of a query, so that no value is read by the code under test.
func (d database) texts(query string, options ...any) []string {
	return must(all[string](d.conn, "SELECT formatRowNoNewline('TSVRaw', *) FROM ("+query+")", options...))
}

// append inserts one row.
func (d database) append(table string, values ...any) error {
	insert, err := d.conn.Insert(ctx, table, nil)
	if err != nil {
		return err
	}
	defer insert.Close()
	if err := insert.Append(values...); err != nil {
		return err
	}
	return insert.Finish()
}

func all[T any](conn *chnative.Conn, query string, arguments ...any) (rows []T, _ error) {
	for row, err := range chnative.Select[T](ctx, conn, query, arguments...) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func one[T any](conn *chnative.Conn, query string, arguments ...any) T {
	return must(all[T](conn, query, arguments...))[0]
}

func scan[T any](db *sql.DB, query string, arguments ...any) (value T) {
	check(db.QueryRow(query, arguments...).Scan(&value))
	return value
}
