package spark_test

import (
	"context"
	"fmt"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/spark"
)

func ExampleRemote() {
	const cluster = "sc://spark.example.com:15002"
	result, err := diff.Compare(context.Background(),
		spark.Table(cluster, "sales.orders"), loaders.Parquet("s3a://lake/orders"),
		diff.Options{Key: []string{"order_id"}, MaxSameDifferences: 100, Engine: spark.Remote(cluster)})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer result.Close()
	fmt.Println(result.Equal)
}

func ExampleTable() {
	fmt.Println(spark.Table("sc://spark.example.com/;token=secret", "sales.orders"))
	// Output: sales.orders on Spark at spark.example.com:15002
}
