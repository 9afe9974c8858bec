// The ch-go contender: typed columns that are reused between blocks, read through their buffers.
package main

import (
	"context"
	"io"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"chnative/bench/peers/job"
)

var background = context.Background()

func main() {
	job.Run(map[string]func() uint64{
		"numbers": numbers, "strings": strings, "mixed": mixed, "insert": insert, "tiny": tiny,
	})
}

func connect() *ch.Client {
	options := ch.Options{Address: job.Address, ReadTimeout: ch.NoTimeout, TLS: job.TLS()}
	if job.ZSTD {
		options.Compression = ch.CompressionZSTD
	}
	if job.LZ4 {
		options.Compression = ch.CompressionLZ4
	}
	return job.Must(ch.Dial(background, options))
}

// read runs the query and adds up what blockSum finds in the columns after each block.
func read(client *ch.Client, columns proto.Result, blockSum func() uint64) (sum uint64) {
	job.Check(client.Do(background, ch.Query{
		Body:   job.SQL,
		Result: columns,
		OnResult: func(context.Context, proto.Block) error {
			sum += blockSum()
			return nil
		},
	}))
	return sum
}

func lengths(column *proto.ColStr) (sum uint64) {
	for _, position := range column.Pos {
		sum += uint64(position.End - position.Start)
	}
	return sum
}

func numbers() uint64 {
	var column proto.ColUInt64
	return read(connect(), proto.Results{{Data: &column}}, func() uint64 { return job.Sum(column) })
}

func strings() uint64 {
	var column proto.ColStr
	return read(connect(), proto.Results{{Data: &column}}, func() uint64 { return lengths(&column) })
}

func tiny() (sum uint64) {
	client := connect()
	var column proto.ColUInt8
	results := proto.Results{{Data: &column}}
	for range job.Count {
		sum += read(client, results, func() (sum uint64) {
			for _, value := range column {
				sum += uint64(value)
			}
			return sum
		})
	}
	return sum
}

type table struct {
	id                           proto.ColUInt64
	time                         proto.ColDateTime
	countries, url, keys, values proto.ColStr
	country                      proto.ColLowCardinalityRaw
	scores                       proto.ColFloat64
	score                        proto.ColNullable[float64]
	tagValues                    proto.ColUInt32
	tags                         proto.ColArr[uint32]
	attrs                        proto.ColMap[string, string]
}

func newTable() *table {
	t := new(table)
	t.country.Index = &t.countries
	t.score.Values = &t.scores
	t.tags.Data = &t.tagValues
	t.attrs.Keys, t.attrs.Values = &t.keys, &t.values
	return t
}

func (t *table) columns() proto.Results {
	return proto.Results{
		{Name: "id", Data: &t.id}, {Name: "time", Data: &t.time}, {Name: "country", Data: &t.country},
		{Name: "url", Data: &t.url}, {Name: "score", Data: &t.score}, {Name: "tags", Data: &t.tags},
		{Name: "attrs", Data: &t.attrs},
	}
}

func mixed() uint64 {
	t := newTable()
	return read(connect(), t.columns(), func() uint64 {
		sum := job.Sum(t.id) + job.Sum(t.time.Data) + lengths(&t.url) + job.Sum(t.tagValues)
		for _, key := range t.country.Keys8 {
			sum += uint64(t.countries.Pos[key].End - t.countries.Pos[key].Start)
		}
		for i, score := range t.scores {
			sum += uint64(int64(score)) & (uint64(t.score.Nulls[i]) - 1)
		}
		return sum + lengths(&t.keys) + lengths(&t.values)
	})
}

func preparedStrings(name string) proto.ColStr {
	offsets := job.Array[int](name + ".offsets")
	column := proto.ColStr{Buf: job.Array[byte](name + ".bytes"), Pos: make([]proto.Position, len(offsets)-1)}
	for i := range column.Pos {
		column.Pos[i] = proto.Position{Start: offsets[i], End: offsets[i+1]}
	}
	return column
}

// ch-go's columns are plain slices, so they are the prepared arrays and nothing is copied into them.
func insert() uint64 {
	t := newTable()
	t.id, t.time.Data = job.Array[uint64]("id"), job.Array[proto.DateTime]("time")
	t.countries, t.country.Keys8 = preparedStrings("country"), job.Array[uint8]("country.keys")
	t.url = preparedStrings("url")
	t.score.Nulls, t.scores = job.Array[uint8]("score.nulls"), job.Array[float64]("score.values")
	t.tags.Offsets, t.tagValues = job.Array[uint64]("tags.offsets")[1:], job.Array[uint32]("tags.values")
	t.attrs.Offsets = job.Array[uint64]("attrs.offsets")[1:]
	t.keys, t.values = preparedStrings("keys"), preparedStrings("values")
	rows := len(t.id)

	var input proto.Input
	for _, column := range t.columns() {
		input = append(input, proto.InputColumn{Name: column.Name, Data: column.Data.(proto.ColInput)})
	}
	sent := 0
	job.Check(connect().Do(background, ch.Query{
		Body:  job.SQL,
		Input: input,
		OnInput: func(context.Context) error {
			if sent++; sent < job.Count {
				return nil
			}
			input.Reset()
			return io.EOF
		},
	}))
	return uint64(sent * rows)
}
