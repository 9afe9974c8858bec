package chnarrow_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"testing"

	"chnative"
	"chnative/chnarrow"

	"github.com/apache/arrow-go/v18/arrow/array"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestValuesCrossBothWays(t *testing.T) {
	conn := must(chnative.Connect(ctx, os.Getenv("CHN_TEST_URL")))
	defer conn.Close()
	result := must(conn.Query(ctx, "SELECT nullIf(number, 1) AS n, [toString(number)] AS s FROM numbers(2)"))
	defer result.Close()
	block := must(result.Next())
	batch := must(chnarrow.ToRecordBatch(block, nil))
	defer batch.Release()
	block.Release()

	var text bytes.Buffer
	if err := array.RecordToJSON(batch, &text); err != nil || text.String() != `{"n":0,"s":["0"]}`+"\n"+`{"n":null,"s":["1"]}`+"\n" {
		t.Errorf("got %q, %v", text.String(), err)
	}
	back := must(chnarrow.FromRecordBatch(batch, nil))
	defer back.Release()
	if got := must(back.Column(1).Child(0).Strings()).Bytes; string(got) != "01" || back.Column(0).Type() != "Nullable(UInt64)" {
		t.Errorf("got %q and %s", got, back.Column(0).Type())
	}
}

func TestEveryTypeIsRead(t *testing.T) {
	conn := must(chnative.Connect(ctx, os.Getenv("CHN_TEST_URL")))
	defer conn.Close()
	cases := json.NewDecoder(bytes.NewReader(must(os.ReadFile("../../../tests/data/select.jsonl"))))
	read := 0
	for cases.More() {
		var entry struct {
			Name, Query string
			Setup       []string
			Settings    map[string]string
		}
		must(0, cases.Decode(&entry))
		if len(entry.Setup) != 0 {
			continue
		}
		var settings []chnative.QueryOption
		for name, value := range entry.Settings {
			settings = append(settings, chnative.Setting(name, value))
		}
		result := must(conn.Query(ctx, entry.Query, settings...))
		for block, err := range result.Blocks() {
			batch, err := chnarrow.ToRecordBatch(must(block, err), map[string]string{"arrow_strings": "binary"})
			if err != nil {
				t.Errorf("%s: %v", entry.Name, err)
				continue
			}
			for _, column := range batch.Columns() {
				// Printing visits every value.
				if column.Len() != block.Rows() || column.String() == "" {
					t.Errorf("%s: %d rows of %d", entry.Name, column.Len(), block.Rows())
				}
			}
			batch.Release()
			read++
		}
		result.Close()
	}
	if read < 100 {
		t.Errorf("only %d blocks were read", read)
	}
}
