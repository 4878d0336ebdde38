package comparelog_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sourcecompare/sourcecompare/comparelog"
)

func ExampleCollect() {
	dir, err := os.MkdirTemp("", "collect")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	config := filepath.Join(dir, "load.conf")
	for path, text := range map[string]string{
		filepath.Join(dir, "orders.csv"): "id,amount\n1,0.10\n2,0.20\n",
		config: `sourceCompare.compareScenarios = [{
			name = Orders, method = aggregates, aggregates = [{function = SUM, colName = amount}]
			leftSource.file {path = orders.csv, csv {}}, rightSource.file {path = out, parquet {}}
		}]`,
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			log.Panic(err)
		}
	}

	collection, err := comparelog.Collect(context.Background(), config, "Pre-Load", comparelog.Source)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(collection.Values[0].Check, "=", collection.Values[0].Digits)
	// Output: Orders: SUM(amount) = 0.3
}
