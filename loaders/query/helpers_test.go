package query_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sourcecompare/sourcecompare/source"
)

// A table is all that a source gave.
type table struct {
	schema *arrow.Schema
	rows   [][]any
}

func (t table) String() string { return fmt.Sprint(t.rows) }

func read(ctx context.Context, src source.Source, env source.Env) (t table, err error) {
	r, err := src.Open(ctx, env)
	if err != nil {
		return t, err
	}
	defer r.Close()
	return drain(r)
}

func drain(r source.Reader) (t table, err error) {
	for t.schema = r.Schema(); ; {
		batch, err := r.Next()
		if err == io.EOF { //nolint:errorlint // only EOF itself is the end
			return t, nil
		} else if err != nil {
			return t, err
		}
		for i := range int(batch.NumRows()) {
			row := make([]any, batch.NumCols())
			for c := range row {
				row[c] = plain(batch.Column(c), i)
			}
			t.rows = append(t.rows, row)
		}
		batch.Release()
	}
}

func mustRead(t *testing.T, src source.Source) table {
	t.Helper()
	got, err := read(t.Context(), src, source.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// fromJSON returns a source of one batch.
func fromJSON(t *testing.T, rows string, fields ...arrow.Field) source.Source {
	t.Helper()
	schema := arrow.NewSchema(fields, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return source.Batches("test", schema, batch)
}

// plain returns a cell as nil, a bool, an int64, a float64, a string or a list of these.
func plain(column arrow.Array, i int) any {
	if column.IsNull(i) || column.DataType().ID() == arrow.NULL {
		return nil
	}
	switch a := column.(type) {
	case *array.Boolean:
		return a.Value(i)
	case *array.Int8:
		return int64(a.Value(i))
	case *array.Int16:
		return int64(a.Value(i))
	case *array.Int32:
		return int64(a.Value(i))
	case *array.Int64:
		return a.Value(i)
	case *array.Duration:
		return int64(a.Value(i))
	case *array.Float32:
		return plainFloat(float64(a.Value(i)))
	case *array.Float64:
		return plainFloat(a.Value(i))
	case *array.Decimal64:
		return a.Value(i).ToString(a.DataType().(arrow.DecimalType).GetScale())
	case *array.Decimal128:
		return decimalText(a.Value(i).BigInt().String(), int(a.DataType().(arrow.DecimalType).GetScale()))
	case *array.Binary:
		return hex.EncodeToString(a.Value(i))
	case *array.Timestamp:
		return a.Value(i).ToTime(a.DataType().(*arrow.TimestampType).Unit).Format("2006-01-02 15:04:05.000000") +
			subMicros(a.Value(i).ToTime(a.DataType().(*arrow.TimestampType).Unit))
	case *source.WideTimestampArray:
		seconds, nanos := a.Value(i)
		return time.Unix(seconds, int64(nanos)).UTC().Format("2006-01-02 15:04:05.000000000")
	case *array.Struct:
		fields := make([]any, a.NumField())
		for f := range fields {
			fields[f] = plain(a.Field(f), i)
		}
		return fields
	case array.ListLike:
		elems := []any{}
		for e, end := a.ValueOffsets(i); e < end; e++ {
			elems = append(elems, plain(a.ListValues(), int(e)))
		}
		if a.DataType().ID() == arrow.MAP {
			slices.SortFunc(elems, func(x, y any) int { return strings.Compare(fmt.Sprint(x.([]any)[0]), fmt.Sprint(y.([]any)[0])) })
		}
		return elems
	}
	return strings.Clone(column.ValueStr(i))
}

func subMicros(t time.Time) string {
	if n := t.Nanosecond() % 1000; n != 0 {
		return fmt.Sprintf("%03d", n)
	}
	return ""
}

func plainFloat(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(f), "+"))
	}
	return f + 0
}

func decimalText(unscaled string, scale int) string {
	digits := strings.TrimPrefix(unscaled, "-")
	sign := unscaled[:len(unscaled)-len(digits)]
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	return strings.TrimSuffix(sign+digits[:len(digits)-scale]+"."+digits[len(digits)-scale:], ".")
}
