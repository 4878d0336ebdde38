package diff_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/source"
)

// A column is a field and its cells, as the items of a JSON array.
type column struct {
	field arrow.Field
	cells string
}

func col(name string, t arrow.DataType, cells string) column {
	return column{arrow.Field{Name: name, Type: t, Nullable: true}, cells}
}

func ints(name, cells string) column  { return col(name, arrow.PrimitiveTypes.Int64, cells) }
func texts(name, cells string) column { return col(name, arrow.BinaryTypes.String, cells) }

func (c column) with(traits source.Traits) column { return column{traits.On(c.field), c.cells} }

func (c column) array(t testing.TB) arrow.Array {
	t.Helper()
	arr, _, err := array.FromJSON(memory.DefaultAllocator, c.field.Type, strings.NewReader("["+c.cells+"]"))
	if err != nil {
		t.Fatalf("column %s: %v", c.field.Name, err)
	}
	return arr
}

func tableOf(t testing.TB, columns ...column) source.Source {
	t.Helper()
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range columns {
		fields, arrays = append(fields, c.field), append(arrays, c.array(t))
	}
	schema := arrow.NewSchema(fields, nil)
	return source.Batches("table", schema, array.NewRecordBatch(schema, arrays, -1))
}

// numbered returns a table of the column and an id that counts from 1.
func numbered(t testing.TB, c column) source.Source {
	t.Helper()
	ids := make([]string, c.array(t).Len())
	for i := range ids {
		ids[i] = fmt.Sprint(i + 1)
	}
	return tableOf(t, ints("id", strings.Join(ids, ",")), c)
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

func mustCompare(t fataler, left, right source.Source, opts diff.Options) *diff.Result {
	t.Helper()
	result, err := diff.Compare(context.Background(), left, right, opts)
	if err != nil {
		t.Fatalf("Compare: %v", err)
	}
	t.Cleanup(func() { _ = result.Close() })
	return result
}

func written(v diff.Value) string {
	if v.Null {
		return "NULL"
	}
	return v.Text
}

// listed writes each difference as one line.
func listed(t fataler, r *diff.Result) (lines []string) {
	t.Helper()
	for d, err := range r.Differences() {
		if err != nil {
			t.Fatalf("Differences: %v", err)
		}
		var key []string
		for _, part := range d.Key {
			key = append(key, written(part))
		}
		line := strings.Join(key, "/") + " "
		switch d.Kind {
		case diff.NotEqual:
			line += fmt.Sprintf("%s%s: %s, %s", d.Column, d.Path, written(d.Left), written(d.Right))
		case diff.LeftOnly:
			line += "left only"
		case diff.RightOnly:
			line += "right only"
		case diff.DuplicateKey:
			line += fmt.Sprintf("duplicate: %s, %s", d.Left.Text, d.Right.Text)
		}
		lines = append(lines, line)
	}
	return lines
}

func byID() diff.Options { return diff.Options{Key: []string{"id"}} }
