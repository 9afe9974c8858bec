package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"chnative"
)

type Score struct {
	Name   string `ch:"name"`
	Points uint64 `ch:"points"`
}

func main() {
	ctx := context.Background()
	conn, err := chnative.Connect(ctx, os.Args[1])
	check(err)
	defer conn.Close()
	_, err = conn.Exec(ctx, "CREATE TEMPORARY TABLE scores (name String, points UInt64)")
	check(err)

	check(chnative.InsertRows(ctx, conn, "scores", []Score{{"low", 10}, {"middle", 20}, {"high", 30}}))
	for score, err := range chnative.Select[Score](ctx, conn, "SELECT * FROM scores WHERE points > ?", 15) {
		check(err)
		fmt.Println(score.Name, score.Points)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
