// The clickhouse-go contender: its native API, with reused scan targets and inserts by column.
package main

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"chnative/bench/peers/job"
)

var background = context.Background()

func main() {
	job.Run(map[string]func() uint64{
		"numbers": numbers, "strings": strings, "mixed": mixed, "insert": insert, "tiny": tiny,
		"events": readEvents, "events_insert": insertEvents, "small_inserts": smallInserts,
		"hard": readHard, "hard_insert": insertHard,
	})
}

func connect() driver.Conn {
	options := clickhouse.Options{Addr: []string{job.Address}, MaxOpenConns: 1}
	if job.ZSTD {
		options.Compression = &clickhouse.Compression{Method: clickhouse.CompressionZSTD}
	}
	if job.LZ4 {
		options.Compression = &clickhouse.Compression{Method: clickhouse.CompressionLZ4}
	}
	return job.Must(clickhouse.Open(&options))
}

// read runs the query and adds up what rowSum finds in the targets after each row.
func read(conn driver.Conn, rowSum func() uint64, targets ...any) (sum uint64) {
	rows := job.Must(conn.Query(background, job.SQL))
	for rows.Next() {
		job.Check(rows.Scan(targets...))
		sum += rowSum()
	}
	job.Check(rows.Err())
	job.Check(rows.Close())
	return sum
}

func numbers() uint64 {
	var value uint64
	return read(connect(), func() uint64 { return value }, &value)
}

func strings() uint64 {
	var value string
	return read(connect(), func() uint64 { return uint64(len(value)) }, &value)
}

func tiny() (sum uint64) {
	conn := connect()
	var value uint8
	for range job.Count {
		sum += read(conn, func() uint64 { return uint64(value) }, &value)
		// The connection returns to the pool in the background. A query that overtook it would dial again.
		for conn.Stats().Idle == 0 {
			time.Sleep(time.Microsecond)
		}
	}
	return sum
}

// pairs is a Map value that costs no Go map, and whose order, and so whose compressed size, is always the same.
type pairs struct {
	keys, values []string
	position     int
}

func (p *pairs) Put(key, value any) {
	p.keys, p.values = append(p.keys, key.(string)), append(p.values, value.(string))
}
func (p *pairs) Iterator() column.MapIterator { p.position = -1; return p }
func (p *pairs) Next() bool                   { p.position++; return p.position < len(p.keys) }
func (p *pairs) Key() any                     { return p.keys[p.position] }
func (p *pairs) Value() any                   { return p.values[p.position] }

func mixed() uint64 {
	var (
		id           uint64
		moment       time.Time
		country, url string
		score        *float64
		tags         []uint32
		attrs        pairs
	)
	return read(connect(), func() uint64 {
		sum := id + uint64(moment.Unix()) + uint64(len(country)+len(url)) + job.Sum(tags)
		if score != nil {
			sum += uint64(*score)
		}
		for i, key := range attrs.keys {
			sum += uint64(len(key) + len(attrs.values[i]))
		}
		score, attrs.keys, attrs.values = nil, attrs.keys[:0], attrs.values[:0]
		return sum
	}, &id, &moment, &country, &url, &score, &tags, &attrs)
}

func preparedStrings(name string) (texts []string) {
	for _, bytes := range job.Split(name, job.Array[byte](name+".bytes")) {
		texts = append(texts, string(bytes))
	}
	return texts
}

func preparedColumns() []any {
	ids, scores := job.Array[uint64]("id"), job.Array[float64]("score.values")
	times, nulls := job.Array[uint32]("time"), job.Array[uint8]("score.nulls")
	countries, countryKeys := preparedStrings("country"), job.Array[uint8]("country.keys")
	keys, values := job.Split("attrs", preparedStrings("keys")), job.Split("attrs", preparedStrings("values"))

	rows := len(ids)
	moment, country := make([]int64, rows), make([]string, rows)
	score, attrs := make([]*float64, rows), make([]*pairs, rows)
	for i := range rows {
		moment[i], country[i] = int64(times[i]), countries[countryKeys[i]]
		attrs[i] = &pairs{keys: keys[i], values: values[i]}
		if nulls[i] == 0 {
			score[i] = &scores[i]
		}
	}
	tags := job.Split("tags", job.Array[uint32]("tags.values"))
	return []any{ids, moment, country, preparedStrings("url"), score, tags, attrs}
}

func insert() (rows uint64) {
	columns := preparedColumns()
	batch := job.Must(connect().PrepareBatch(background, job.SQL))
	for range job.Count {
		for i, values := range columns {
			job.Check(batch.Column(i).Append(values))
		}
		rows += uint64(batch.Rows())
		job.Check(batch.Flush())
	}
	job.Check(batch.Send())
	return rows
}
