package sqlserver_test

import (
	"fmt"
	"os"

	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/sqlserver"
)

func ExampleSource() {
	loans := sqlserver.Source(loaders.Database{
		URL:      "jdbc:sqlserver://dbhost:1433;databaseName=ledger",
		User:     "etl",
		Password: os.Getenv("LEDGER_PASSWORD"),
		Table:    "[dbo].[Loans]",
		Where:    "AsOf >= '20240101'",

		PartitionColumn: "LoanId",
		Partitions:      8,
	})
	fmt.Println(loans)
	// Output: dbo.Loans on dbhost:1433/ledger
}
