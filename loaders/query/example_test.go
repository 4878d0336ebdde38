//go:build cgo

package query_test

import (
	"context"
	"fmt"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/query"
)

func ExampleSQL() {
	type line struct{ OrderID, Qty int }
	type order struct{ OrderID, Total int }
	lines := loaders.Rows([]line{{1, 2}, {1, 3}, {2, 7}})
	totals := query.SQL(lines, "SELECT OrderID, sum(Qty) AS Total FROM <SOURCE> GROUP BY OrderID")

	result, err := diff.Compare(context.Background(), totals, loaders.Rows([]order{{1, 5}, {2, 7}}), diff.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.MatchedRows, "rows match")
	// Output: 2 rows match
}

func ExampleCheck() {
	fmt.Println(query.Check("SELECT id FROM orders"))
	// Output: line 1, column 16: there is no table "orders": a query can read only its source, which it calls <SOURCE>
}
