// A contender for `tools/dev bench`: reads a workload, and prints the sum of its values.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"chnative"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Go does not vectorise loops, so these two are unrolled to come near the C contender's.
func total[T uint32 | uint64](values []T) uint64 {
	var a, b, c, d uint64
	for ; len(values) >= 8; values = values[8:] {
		a += uint64(values[0]) + uint64(values[4])
		b += uint64(values[1]) + uint64(values[5])
		c += uint64(values[2]) + uint64(values[6])
		d += uint64(values[3]) + uint64(values[7])
	}
	for _, value := range values {
		a += uint64(value)
	}
	return a + b + c + d
}

func lengths(offsets []uint64) uint64 {
	var a, b, c, d uint64
	for ; len(offsets) > 8; offsets = offsets[8:] {
		o := (*[9]uint64)(offsets)
		a += o[1] - o[0] + o[5] - o[4]
		b += o[2] - o[1] + o[6] - o[5]
		c += o[3] - o[2] + o[7] - o[6]
		d += o[4] - o[3] + o[8] - o[7]
	}
	for ; len(offsets) > 1; offsets = offsets[1:] {
		a += offsets[1] - offsets[0]
	}
	return a + b + c + d
}

func presentTotal(values []float64, nulls []uint8) (sum uint64) {
	values = values[:len(nulls)]
	for row, null := range nulls {
		value := uint64(int64(values[row]))
		if null != 0 {
			value = 0
		}
		sum += value
	}
	return sum
}

func keyLengths(offsets []uint64, indexes []uint8) (sum uint64) {
	var bounds [257]uint64 // an array, so that no index needs a check
	copy(bounds[:], offsets)
	for _, index := range indexes {
		sum += bounds[int(index)+1] - bounds[index]
	}
	return sum
}

func columnSum(column chnative.Column) (sum uint64) {
	switch column.Layout() {
	case chnative.LayoutFixed:
		if column.Width() == 4 {
			return total(must(chnative.Values[uint32](column)))
		}
		return total(must(chnative.Values[uint64](column)))
	case chnative.LayoutString:
		return lengths(must(column.Strings()).Offsets)
	case chnative.LayoutNullable:
		return presentTotal(must(chnative.Values[float64](column.Child(0))), must(column.Nulls()))
	case chnative.LayoutDictionary:
		return keyLengths(must(column.Child(0).Strings()).Offsets, must(chnative.Indexes[uint8](column)))
	default:
		for i := range column.Children() {
			sum += columnSum(column.Child(i))
		}
	}
	return sum
}

func main() {
	ctx := context.Background()
	conn := must(chnative.Connect(ctx, os.Getenv("BENCH_URL")))
	defer conn.Close()
	switch os.Getenv("BENCH_WORKLOAD") {
	case "events":
		fmt.Println(readEvents(ctx, conn))
		return
	case "events_insert":
		fmt.Println(insertEvents(ctx, conn))
		return
	}
	result := must(conn.Query(ctx, os.Getenv("BENCH_SQL")))
	defer result.Close()
	var sum uint64
	for block, err := range result.Blocks() {
		for i := range must(block, err).Columns() {
			sum += columnSum(block.Column(i))
		}
	}
	fmt.Println(sum)
}
