package main

// The benchmark's table `events`, read and inserted as structs.

import (
	"context"
	"log"
	"os"
	"strconv"

	"chnative"
)

type event struct {
	ID    uint64
	Name  string
	Score float64
	Tags  []uint32
}

func readEvents(ctx context.Context, conn *chnative.Conn) (sum uint64) {
	for row, err := range chnative.Select[event](ctx, conn, os.Getenv("BENCH_SQL")) {
		if err != nil {
			log.Fatal(err)
		}
		sum += row.ID + uint64(len(row.Name)) + uint64(row.Score) + total(row.Tags)
	}
	return sum
}

func insertEvents(ctx context.Context, conn *chnative.Conn) uint64 {
	events := make([]event, 50_000)
	for i := range events {
		events[i] = event{uint64(i), "event-" + strconv.Itoa(i%1000), float64(i) / 8, []uint32{uint32(i % 7), 3}}
	}
	rows := must(strconv.Atoi(os.Getenv("BENCH_COUNT"))) * len(events)
	err := chnative.InsertSeq(ctx, conn, "events_sink", func(yield func(event) bool) {
		for i := 0; i < rows && yield(events[i%len(events)]); i++ {
		}
	})
	return must(uint64(rows), err)
}
