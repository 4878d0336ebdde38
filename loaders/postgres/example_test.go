package postgres_test

import (
	"fmt"
	"os"

	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/postgres"
)

func ExampleSource() {
	loans := postgres.Source(loaders.Database{
		URL:      "postgres://dbhost:5432/ledger?sslmode=verify-full",
		User:     "etl",
		Password: os.Getenv("LEDGER_PASSWORD"),
		Table:    "public.loans",
		Where:    "as_of >= '2024-01-01'",

		PartitionColumn: "loan_id",
		Partitions:      8,
	})
	fmt.Println(loans)
	// Output: public.loans on dbhost:5432/ledger
}
