package schema_test

import (
	"encoding/json"
	"fmt"

	"github.com/sourcecompare/sourcecompare/schema"
)

func ExampleCheck() {
	var config any
	err := json.Unmarshal([]byte(`{"sourceCompare": {"compareScenarios": [{
	  "name": "Orders", "minRow": 1, "timeout": 90,
	  "leftSource": {"file": {"path": "orders.csv", "csv": {}}}}]}}`), &config)
	if err != nil {
		fmt.Println(err)
	}
	findings, err := schema.Check(config)
	if err != nil {
		fmt.Println(err)
	}
	for _, f := range findings {
		switch name := f.Path[len(f.Path)-1]; f.Problem {
		case schema.Missing:
			fmt.Println(name, "is missing")
		case schema.NearMiss:
			fmt.Println(name, "may stand for", f.Want)
		default:
			fmt.Println(name, "should be", f.Want)
		}
	}
	// Output:
	// minRow may stand for minRows
	// rightSource is missing
	// timeout should be a duration with its unit, such as "90s" or "5 minutes"
}
