// Visitor runs an insert, a query and a failing query with each Go client, for the tests of the server's side.
// Its arguments are an address and a database that has the table t.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func withClickHouseGo(address, database string) {
	conn := must(clickhouse.Open(&clickhouse.Options{
		Addr:        []string{address},
		Auth:        clickhouse.Auth{Database: database},
		Compression: &clickhouse.Compression{Method: clickhouse.CompressionZSTD},
		Settings:    clickhouse.Settings{"output_format_native_use_flattened_dynamic_and_json_serialization": 1},
	}))
	check(conn.Ping(ctx))
	batch := must(conn.PrepareBatch(ctx, "INSERT INTO t"))
	check(batch.Append(uint64(7), "seven", []string{"a"}))
	check(batch.Send())

	var n, given uint64
	var tags []string
	var document clickhouse.JSON
	withParameter := clickhouse.Context(ctx, clickhouse.WithParameters(clickhouse.Parameters{"p": "42"}))
	row := conn.QueryRow(withParameter, `SELECT n, tags, {p:UInt64}, '{"k": 1}'::JSON FROM t`)
	check(row.Scan(&n, &tags, &given, &document))
	var exception *clickhouse.Exception
	errors.As(conn.Exec(ctx, "SELECT * FROM absent"), &exception)
	fmt.Println("clickhouse-go:", n, tags, given, string(must(json.Marshal(&document))), "error", exception.Code)
}

func withChGo(address, database string) {
	client := must(ch.Dial(ctx, ch.Options{Address: address, Database: database, Compression: ch.CompressionLZ4}))
	check(client.Ping(ctx))
	input := proto.Input{{Name: "n", Data: proto.ColUInt64{8}}}
	check(client.Do(ctx, ch.Query{Body: input.Into("t"), Input: input}))

	var sum proto.ColUInt64
	check(client.Do(ctx, ch.Query{Body: "SELECT sum(n) AS s FROM t", Result: proto.Results{{Name: "s", Data: &sum}}}))
	exception, _ := ch.AsException(client.Do(ctx, ch.Query{Body: "SELECT * FROM absent"}))
	fmt.Println("ch-go:", sum[0], "error", int(exception.Code))
}

func main() {
	withClickHouseGo(os.Args[1], os.Args[2])
	withChGo(os.Args[1], os.Args[2])
}
