package mysql_test

import (
	"fmt"
	"os"

	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/mysql"
)

func ExampleSource() {
	loans := mysql.Source(loaders.Database{
		URL:      "mysql://dbhost:3306/ledger?sslMode=VERIFY_IDENTITY",
		User:     "etl",
		Password: os.Getenv("LEDGER_PASSWORD"),
		Table:    "loans",
		Where:    "as_of >= '2024-01-01'",

		PartitionColumn: "loan_id",
		Partitions:      8,
	})
	fmt.Println(loans)
	// Output: loans on dbhost:3306/ledger
}
