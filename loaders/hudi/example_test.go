package hudi_test

import (
	"context"
	"fmt"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/hudi"
)

// A directory of plain files is not taken for a table.
func ExampleTable() {
	expected := loaders.Rows([]struct{ ID int }{{1}})
	_, err := diff.Compare(context.Background(), expected, hudi.Table("."), diff.Options{RightName: "lake", Key: []string{"id"}})
	fmt.Println(err)
	// Output:
	// lake: the Hudi table .: it has no .hoodie/hoodie.properties: name the table's own directory, with its hidden files
}
