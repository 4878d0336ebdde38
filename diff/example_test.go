package diff_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/loaders"
)

func ExampleCompare() {
	type order struct {
		ID     int
		Status string
	}
	staging := loaders.Rows([]order{{1, "open"}, {2, "paid"}, {3, "open"}})
	warehouse := loaders.Rows([]order{{2, "paid"}, {1, "OPEN"}})

	result, err := diff.Compare(context.Background(), staging, warehouse, diff.Options{Key: []string{"ID"}})
	if err != nil {
		log.Fatal(err)
	}
	defer result.Close()

	fmt.Println("equal:", result.Equal)
	fmt.Println("rows only in staging:", result.LeftOnly)
	for _, column := range result.Columns {
		fmt.Printf("%s: %d (%s)\n", column.Name, column.Differences, column.Pattern)
	}
	// Output:
	// equal: false
	// rows only in staging: 1
	// Status: 1 (only letter case differs)
}
