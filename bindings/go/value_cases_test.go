package chnative_test

import (
	"cmp"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"chnative"
)

// valueCase is a line of the table that docs/testing.md describes.
type valueCase struct {
	Type, Zone string
	Value      []any
	Stored     *string
}

func valueCases() (cases []valueCase) {
	file := must(os.Open("../../tests/data/values.jsonl"))
	defer file.Close()
	for decoder := json.NewDecoder(file); ; {
		var next valueCase
		if err := decoder.Decode(&next); err == io.EOF {
			return cases
		} else {
			check(err)
		}
		cases = append(cases, next)
	}
}

// goValue gives text for a date and for a time with no zone, since Go has no type for either.
func goValue(value []any) any {
	var text string
	var parts []any
	if len(value) > 1 {
		text, _ = value[1].(string)
		elements, _ := value[1].([]any)
		for _, element := range elements {
			parts = append(parts, goValue(element.([]any)))
		}
	}
	switch value[0] {
	case "null":
		return nil
	case "bool":
		return value[1]
	case "int":
		number, _ := new(big.Int).SetString(text, 10)
		if number.IsInt64() {
			return number.Int64()
		}
		if number.IsUint64() {
			return number.Uint64()
		}
		return number
	case "float":
		return must(strconv.ParseFloat(text, 64))
	case "decimal":
		return json.Number(text)
	case "text", "date":
		return text
	case "bytes":
		return must(hex.DecodeString(text))
	case "uuid":
		return UUID(must(hex.DecodeString(strings.ReplaceAll(text, "-", ""))))
	case "time":
		if moment, err := time.Parse(time.RFC3339Nano, text); err == nil {
			return moment
		}
		return text
	case "duration":
		return time.Duration(must(strconv.ParseInt(text, 10, 64)))
	case "list", "tuple":
		return parts
	case "map":
		entries := map[any]any{}
		for i := 0; i < len(parts); i += 2 {
			entries[parts[i]] = parts[i+1]
		}
		return entries
	}
	panic(fmt.Sprint("no such kind of value: ", value[0]))
}

var waysIn = map[string]func(d database, c valueCase, value any) error{
	"row": func(d database, _ valueCase, value any) error { return d.append("t", "row", value) },
	"struct": func(d database, _ valueCase, value any) error {
		return chnative.InsertRows(ctx, d.conn, "t", []struct{ Way, C any }{{"struct", value}})
	},
	"placeholder": func(d database, c valueCase, value any) error {
		return errorOf(d.db.Exec("INSERT INTO t SELECT 'placeholder', {x:"+c.Type+"}", sql.Named("x", value)))
	},
	"markers": func(d database, _ valueCase, value any) error {
		return errorOf(d.db.Exec("/* job */ INSERT INTO t VALUES (?, ?)", "markers", value))
	},
	"markers and SQL": func(d database, _ valueCase, value any) error {
		return errorOf(d.db.Exec("INSERT INTO t VALUES (concat('markers', ' and SQL'), $1)", value))
	},
	"batch": func(d database, _ valueCase, value any) error {
		batch := must(d.db.Begin())
		return cmp.Or(errorOf(batch.Exec("INSERT INTO t", "batch", value)), batch.Commit())
	},
}

func TestTheTableOfValues(t *testing.T) {
	cases := valueCases()
	expect(t, len(cases) > 100, true)
	overBoth(t, func(t *testing.T, anyZone database) {
		inZone := map[string]database{"": anyZone}
		for _, c := range cases {
			d, opened := inZone[c.Zone]
			if !opened {
				d.url = anyZone.url + "&session_timezone=" + strings.ReplaceAll(c.Zone, "+", "%2B")
				d.conn, d.db = connectTo(t, d.url), openDB(t, d.url)
				inZone[c.Zone] = d
			}
			d.create("t", "way String, c "+c.Type)
			refusals := map[string]error{}
			for way, insert := range waysIn {
				refusals[way] = insert(d, c, goValue(c.Value))
			}
			stored := map[string]string{}
			for _, line := range d.texts("SELECT way, c FROM t") {
				way, text, _ := strings.Cut(line, "\t")
				stored[way] = text
			}
			for way, err := range refusals {
				text, isStored := stored[way]
				var failure *chnative.Error
				if c.Stored == nil && (isStored || !errors.As(err, &failure) || failure.Status != "CHN_ERR_VALUE") {
					t.Errorf("%s: %v into %s gave %q, %v; want a refusal", way, c.Value, c.Type, text, err)
				}
				if c.Stored != nil && (err != nil || !isStored || text != *c.Stored) {
					t.Errorf("%s: %v into %s gave %q, %v; want %q", way, c.Value, c.Type, text, err, *c.Stored)
				}
			}
		}
	})
}
