package schema_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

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

type node struct {
	Description string
	Ref         string `json:"$ref"`
	Properties  map[string]*node
	Definitions map[string]*node
	Required    []string
}

// attributes visits every attribute that the schema knows, but for the root's.
func attributes(t *testing.T, visit func(path string, attribute *node)) {
	var root node
	if err := json.Unmarshal([]byte(schema.JSON()), &root); err != nil {
		t.Fatal(err)
	}
	var walk func(path string, n *node)
	walk = func(path string, n *node) {
		for name, attribute := range n.Properties {
			visit(path+"."+name, attribute)
			walk(path+"."+name, attribute)
		}
	}
	for name, definition := range root.Definitions {
		walk(name, definition)
	}
}

func TestEveryAttributeIsDescribed(t *testing.T) {
	attributes(t, func(path string, attribute *node) {
		if !strings.HasSuffix(attribute.Description, ".") {
			t.Errorf("%s has no description", path)
		}
	})
}
