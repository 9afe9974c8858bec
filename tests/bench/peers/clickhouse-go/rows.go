package main

// The workloads that go row by row. Their rows are those of GENERATED in workloads.py.

import (
	"strconv"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"chnative/bench/peers/job"
)

const blockRows = 50_000

type event struct {
	ID    uint64   `ch:"id"`
	Name  string   `ch:"name"`
	Score float64  `ch:"score"`
	Tags  []uint32 `ch:"tags"`
}

func readEvents() (sum uint64) {
	rows := job.Must(connect().Query(background, job.SQL))
	var row event
	for rows.Next() {
		job.Check(rows.ScanStruct(&row))
		sum += row.ID + uint64(len(row.Name)) + uint64(row.Score) + job.Sum(row.Tags)
	}
	job.Check(rows.Err())
	return sum
}

func makeEvents(count int) (events []event) {
	for i := range count {
		events = append(events, event{uint64(i), "event-" + strconv.Itoa(i%1000), float64(i) / 8, []uint32{uint32(i % 7), 3}})
	}
	return events
}

func sendEvents(conn driver.Conn, events []event, blocks int) uint64 {
	batch := job.Must(conn.PrepareBatch(background, job.SQL))
	for block := range blocks {
		for i := range events {
			job.Check(batch.AppendStruct(&events[i]))
		}
		if block+1 < blocks {
			job.Check(batch.Flush())
		}
	}
	job.Check(batch.Send())
	return uint64(blocks * len(events))
}

func insertEvents() uint64 { return sendEvents(connect(), makeEvents(blockRows), job.Count) }

func smallInserts() (rows uint64) {
	conn, events := connect(), makeEvents(10)
	for range job.Count {
		rows += sendEvents(conn, events, 1)
	}
	return rows
}

func valueOf(value any) uint64 {
	switch value := value.(type) {
	case uint64:
		return value
	case int64:
		return uint64(value)
	case clickhouse.Dynamic:
		return valueOf(value.Any())
	}
	return uint64(len(value.(string)))
}

var flattened = clickhouse.Context(background, clickhouse.WithSettings(clickhouse.Settings{
	"output_format_native_use_flattened_dynamic_and_json_serialization": 1,
}))

func readHard() (sum uint64) {
	rows := job.Must(connect().Query(flattened, job.SQL))
	var (
		variant  clickhouse.Variant
		dynamic  clickhouse.Dynamic
		document clickhouse.JSON
	)
	for rows.Next() {
		job.Check(rows.Scan(&variant, &dynamic, &document))
		sum += valueOf(variant.Any()) + valueOf(dynamic.Any())
		for _, value := range document.ValuesByPath() {
			sum += valueOf(value)
		}
	}
	job.Check(rows.Err())
	return sum
}

func insertHard() uint64 {
	rows := make([][]any, blockRows)
	for i := range rows {
		name := "n" + strconv.Itoa(i)
		either := clickhouse.NewVariantWithType(name, "String")
		if i%2 == 1 {
			either = clickhouse.NewVariantWithType(uint64(i), "UInt64")
		}
		document := clickhouse.NewJSON()
		document.SetValueAtPath("a", int64(i))
		document.SetValueAtPath("b.c", name)
		rows[i] = []any{either, either, document}
	}
	batch := job.Must(connect().PrepareBatch(flattened, job.SQL))
	for range job.Count {
		for _, row := range rows {
			job.Check(batch.Append(row...))
		}
		job.Check(batch.Flush())
	}
	job.Check(batch.Send())
	return uint64(job.Count * blockRows)
}
