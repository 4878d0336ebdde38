package elastic_test

import (
	"fmt"
	"os"

	"github.com/sourcecompare/sourcecompare/loaders/elastic"
)

func ExampleSource() {
	orders := elastic.Source(elastic.Index{
		URL:    "https://search.example:9200",
		Name:   "orders",
		Query:  `{"term": {"status": "open"}}`,
		APIKey: os.Getenv("SEARCH_API_KEY"),
	})
	fmt.Println(orders)
	// Output: index orders at https://search.example:9200
}
