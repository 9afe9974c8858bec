// Package job reads what the benchmark asks of a contender. docs/benchmarks.md has the contract.
package job

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"unsafe"
)

var (
	Address = net.JoinHostPort(os.Getenv("BENCH_HOST"), os.Getenv("BENCH_PORT"))
	LZ4     = os.Getenv("BENCH_COMPRESSION") == "lz4"
	ZSTD    = os.Getenv("BENCH_COMPRESSION") == "zstd"
	SQL     = os.Getenv("BENCH_SQL")
	Count   = Must(strconv.Atoi(os.Getenv("BENCH_COUNT")))
)

const unsupported = 3

// Run does the workload that was asked for, and prints its sum.
func Run(workloads map[string]func() uint64) {
	work, ok := workloads[os.Getenv("BENCH_WORKLOAD")]
	if !ok {
		os.Exit(unsupported)
	}
	fmt.Println(work())
}

// TLS is nil unless the job is over TLS.
func TLS() *tls.Config {
	path := os.Getenv("BENCH_CA_FILE")
	if path == "" {
		return nil
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(Must(os.ReadFile(path)))
	return &tls.Config{RootCAs: roots}
}

func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Array loads one of the prepared arrays.
func Array[T any](name string) []T {
	data := Must(os.ReadFile(filepath.Join(os.Getenv("BENCH_ARRAYS"), name)))
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// Split cuts values at the offsets of the prepared array NAME.offsets.
func Split[T any](name string, values []T) [][]T {
	offsets := Array[uint64](name + ".offsets")
	rows := make([][]T, len(offsets)-1)
	for i := range rows {
		rows[i] = values[offsets[i]:offsets[i+1]]
	}
	return rows
}

func Sum[T ~uint32 | ~uint64 | ~float64](values []T) (sum uint64) {
	for _, value := range values {
		sum += uint64(value)
	}
	return sum
}
