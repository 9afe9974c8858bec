package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"chnative"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	ctx := context.Background()
	conn := must(chnative.Connect(ctx, os.Args[1]))
	defer conn.Close()
	must(conn.Exec(ctx, "CREATE TEMPORARY TABLE scores (name String, score UInt64)"))

	insert := must(conn.Insert(ctx, "scores", []string{"name", "score"}))
	defer insert.Close()
	builder := must(insert.NewBuilder())
	defer builder.Close()
	check(builder.Slot(0).SetStrings([]string{"low", "middle", "high"}))
	check(chnative.SetValues(builder.Slot(1), []uint64{10, 20, 30}))
	block := must(builder.Finish())
	defer block.Release()
	check(insert.Write(block))
	check(insert.Finish())

	sql := "SELECT name, score FROM scores WHERE score > {least:UInt64}"
	result := must(conn.Query(ctx, sql, chnative.Param("least", 15)))
	defer result.Close()
	for block, err := range result.Blocks() {
		check(err)
		names := must(block.Column(0).Strings())
		for row, score := range must(chnative.Values[uint64](block.Column(1))) {
			fmt.Printf("%s %d\n", names.At(row), score)
		}
	}
}
