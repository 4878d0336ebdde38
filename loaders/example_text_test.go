package loaders_test

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/source"
)

func printVerdict(left, right source.Source) {
	result, err := diff.Compare(context.Background(), left, right, diff.Options{Key: []string{"id"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer result.Close()
	fmt.Printf("equal: %t, rows: %d\n", result.Equal, result.MatchedRows)
}

// The file has semicolons, decimal commas and dates such as 31.01.2024. Its text
// is read as the types of the other side.
func ExampleCSV() {
	printVerdict(loaders.CSV("testdata/text/prices.csv"), loaders.Rows([]struct {
		ID    int
		Price float64
		Since time.Time
	}{
		{1, 1234.5, time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)},
		{2, 7, time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC)},
	}))
	// Output: equal: true, rows: 2
}

func ExampleJSON() {
	printVerdict(loaders.JSON("testdata/text/prices.json"), loaders.Rows([]map[string]any{
		{"id": 1, "price": 1234.5, "tags": []string{"new"}},
		{"id": 2, "price": 7},
	}))
	// Output: equal: true, rows: 2
}

func ExampleValues() {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "price", Type: &arrow.Decimal128Type{Precision: 9, Scale: 2}},
		{Name: "since", Type: arrow.FixedWidthTypes.Date32},
	}, nil)
	want := loaders.Values([]any{
		[]any{1, "1234.50", "2024-01-31"},
		[]any{2, "7.00", "2024-03-05"},
	}, loaders.Schema(schema))

	printVerdict(want, loaders.CSV("testdata/text/prices.csv"))
	// Output: equal: true, rows: 2
}
