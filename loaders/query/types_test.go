//go:build cgo

package query_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sourcecompare/sourcecompare/loaders/query"
	"github.com/sourcecompare/sourcecompare/source"
)

// oneColumn returns a source of a column v, whose values repeat so as to span
// several vectors, in a batch that starts at an offset.
func oneColumn(t *testing.T, f arrow.Field, values string) source.Source {
	column, _, err := array.FromJSON(memory.DefaultAllocator, f.Type, strings.NewReader("["+strings.Repeat(values+", null, ", 1500)+"null]"))
	if err != nil {
		t.Fatal(err)
	}
	f.Name, f.Nullable, column = "v", true, array.NewSlice(column, 3, int64(column.Len()))
	schema := arrow.NewSchema([]arrow.Field{f}, nil)
	return source.Batches("test", schema, array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len())))
}

func TestEveryTypePassesThrough(t *testing.T) {
	p, fixed := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	of := func(typ arrow.DataType) arrow.Field { return arrow.Field{Type: typ, Nullable: true} }
	person := arrow.StructOf(arrow.Field{Name: "n", Type: p.Uint8, Nullable: true}, arrow.Field{Name: "at", Type: fixed.Timestamp_ns, Nullable: true})
	for _, c := range []struct {
		field  arrow.Field
		values string
		// computed is an expression, and its value for the first of values.
		computed, want string
	}{
		{of(arrow.Null), "null, null", "coalesce(v, 'x')", "x"},
		{of(fixed.Boolean), "true, false", "NOT v", "false"},
		{of(p.Int8), "-128, 127", "-v", "-128"},
		{of(p.Uint8), "255, 0", "v + 1", "256"},
		{of(p.Uint32), "4294967295, 0", "v + 1", "4294967296"},
		{of(p.Uint64), "18446744073709551615, 0", "v + 1", "18446744073709551616"},
		{of(p.Float32), `0.5, "NaN"`, "v * 2", "1"},
		{of(&arrow.Decimal32Type{Precision: 4, Scale: 1}), `"-999.9", "0.1"`, "v * 2", "-1999.8"},
		{of(&arrow.Decimal64Type{Precision: 9, Scale: 2}), `"-9999999.99", "1"`, "v - 1", "-10000000.99"},
		{of(&arrow.Decimal64Type{Precision: 18, Scale: 0}), `"999999999999999999", "1"`, "v + v", "1999999999999999998"},
		{of(&arrow.Decimal128Type{Precision: 38, Scale: 0}), `"-99999999999999999999999999999999999999", "1"`, "v - 1", "<nil>"},
		{of(&arrow.Decimal256Type{Precision: 50, Scale: 0}), `"1e45", "-1"`, "v IS NULL", "false"},
		{of(arrow.BinaryTypes.String), `"thirteen long", "", "twelve bytes", "é\u0000"`, "length(v)", "13"},
		{of(arrow.BinaryTypes.LargeString), `"a", "a text that is not inline"`, "upper(v)", "A"},
		{of(arrow.BinaryTypes.Binary), `"/wA=", ""`, "hex(v)", "FF00"},
		{source.Traits{Meaning: source.UUID}.On(of(&arrow.FixedSizeBinaryType{ByteWidth: 16})), `"/wECAwQFBgcICQoLDA0ODw==", null`, "upper(v)", "FF010203-0405-0607-0809-0A0B0C0D0E0F"},
		{source.Traits{Meaning: source.Number}.On(of(arrow.BinaryTypes.String)), `"10.50", "9"`, "v > 9.5", "true"},
		{of(fixed.Date32), `"0001-01-01", "9999-12-31"`, "v + 1", "0001-01-02"},
		{of(fixed.Timestamp_s), `"0001-01-01 00:00:01Z", "9999-12-31 00:00:00Z"`, "second(v)", "1"},
		{of(&arrow.TimestampType{Unit: arrow.Millisecond}), `"1969-12-31 23:59:59.999", null`, "year(v)", "1969"},
		{of(fixed.Timestamp_ns), `"1969-12-31 23:59:59.999999999Z", null`, "string(v)", "1969-12-31 23:59:59.999999"},
		{of(fixed.Time64ns), `"23:59:59.999999999", null`, "v IS NULL", "false"},
		{of(fixed.Duration_us), `-5, 7`, "abs(v)", "5"},
		{of(fixed.MonthDayNanoInterval), `{"months": 1, "days": -2, "nanoseconds": 3000}, null`, "v IS NULL", "false"},
		{of(arrow.ListOf(arrow.ListOf(arrow.BinaryTypes.String))), `[["a", null], [], null], []`, "v[0][0]", "a"},
		{of(arrow.MapOf(arrow.BinaryTypes.String, p.Uint8)), `[{"key": "k", "value": 255}], []`, "v.k + 1", "256"},
		{of(person), `{"n": 1, "at": "2024-01-31 00:00:00.000000001Z"}, {}`, "v.at", "2024-01-31 00:00:00.000000001"},
		{of(arrow.ListOf(person)), `[{"n": 255}, null], []`, "transform(v, p -> p.n + 1)", "[256 <nil>]"},
	} {
		t.Run(c.field.Type.String(), func(t *testing.T) {
			src := oneColumn(t, c.field, c.values)
			want, queries := mustRead(t, src), []source.Source{query.Where(src, "1 = 1")}
			if c.field.Type.ID() != arrow.DECIMAL256 {
				queries = append(queries, query.SQL(src, "FROM <SOURCE>", query.DuckDB()))
			}
			for i, q := range queries {
				if got := mustRead(t, q); !got.schema.Equal(want.schema) || got.String() != want.String() {
					t.Errorf("query %d gave %.100s of %v\nwant %.100s of %v", i, got, got.schema, want, want.schema)
				}
			}
			got := mustRead(t, query.SQL(src, "SELECT "+c.computed+" FROM <SOURCE>"))
			if cell := fmt.Sprint(got.rows[len(got.rows)-1-len(got.rows)/1499][0]); cell != c.want {
				t.Errorf("%s is %s, want %s", c.computed, cell, c.want)
			}
		})
	}
}

func TestWideTimestamps(t *testing.T) {
	typ := source.WideTimestamp("")
	storage := array.NewFixedSizeBinaryBuilder(memory.DefaultAllocator, typ.Storage.(*arrow.FixedSizeBinaryType))
	storage.Append(source.AppendWideTimestamp(nil, time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC).Unix(), 999_999_900))
	schema := arrow.NewSchema([]arrow.Field{{Name: "valid_to", Type: typ}}, nil)
	src := source.Batches("test", schema, array.NewRecordBatch(schema, []arrow.Array{array.NewExtensionArrayWithStorage(typ, storage.NewArray())}, 1))
	inBothDialects(t, func(t *testing.T, dialect query.Option) {
		for _, c := range []struct {
			sql, want string
			warnings  int
		}{
			{"SELECT DISTINCT t.valid_to AS v FROM (SELECT * FROM <SOURCE>) t WHERE 1 < 2", "9999-12-31 23:59:59.999999900", 0},
			{"SELECT valid_to - INTERVAL 1 DAY FROM <SOURCE>", "9999-12-30 23:59:59.999999", 1},
		} {
			var warnings []string
			got, err := read(t.Context(), query.SQL(src, c.sql, dialect), source.Env{OnWarning: func(w string) { warnings = append(warnings, w) }})
			if err != nil || got.String() != "[["+c.want+"]]" || len(warnings) != c.warnings {
				t.Errorf("%s: got %v, the error %v and the warnings %q", c.sql, got, err, warnings)
			}
		}
	})
	if got := mustRead(t, query.Where(src, "valid_to = '9999-12-31 23:59:59.9999999'")); got.String() != "[[9999-12-31 23:59:59.999999900]]" {
		t.Errorf("got %v", got)
	}
}

func TestValuesThatSparkHasNoPlaceForAreErrors(t *testing.T) {
	number := oneColumn(t, source.Traits{Meaning: source.Number}.On(arrow.Field{Type: arrow.BinaryTypes.String}), `"1e-19"`)
	_, err := read(t.Context(), query.Where(number, "v > 0"), source.Env{})
	wantError(t, err, `column "v" does not fit DECIMAL(38,18)`)
	_, err = read(t.Context(), query.Where(oneColumn(t, arrow.Field{Type: arrow.FixedWidthTypes.Time64us}, `"10:00:00"`), "v > v"), source.Env{})
	wantError(t, err, "time64", `"dialect": "duckdb"`)
	_, err = read(t.Context(), query.SQL(orders(t), "SELECT upper(string(unhex(concat('F', id)))) FROM <SOURCE>"), source.Env{})
	wantError(t, err, "not valid UTF-8")
}
