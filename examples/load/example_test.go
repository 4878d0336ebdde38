// Package load_test is a load of three steps that records its totals after
// each. One step loses money, and the history says which.
package load_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcecompare/sourcecompare/comparelog"
)

var steps = []struct {
	name string
	run  func(lines []string) []string
}{
	{"Extract", func(lines []string) []string { return lines }},
	// The fault: two mugs in one order are not a duplicate.
	{"Deduplicate", slices.Compact[[]string]},
	{"Publish", func(lines []string) []string { return append(lines[:1], slices.Sorted(slices.Values(lines[1:]))...) }},
}

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "load")
	check(err)
	defer os.RemoveAll(dir)
	check(os.Setenv("LOAD_DIR", dir))

	orders, err := os.ReadFile("order_lines.csv")
	check(err)
	lines := strings.Fields(string(orders))
	_, err = comparelog.Collect(ctx, "load.conf", "Extract", comparelog.Source)
	check(err)
	for _, step := range steps {
		lines = step.run(lines)
		check(os.WriteFile(filepath.Join(dir, "sales.csv"), []byte(strings.Join(lines, "\n")), 0o600))
		_, err = comparelog.Collect(ctx, "load.conf", step.name, comparelog.Target)
		check(err)
	}

	history, err := comparelog.ReadHistory(ctx, "load.conf")
	check(err)
	for _, c := range history.Checks {
		fmt.Printf("%s, parts at %q\n", c.Name, c.PartsAt)
		for _, s := range c.Steps {
			fmt.Printf("  %-11s  target %-6s  gap %s\n", s.Name, s.Target[0].Digits, s.Gap)
		}
	}
	// Output:
	// Sales: COUNT_DISTINCT(order_id), parts at ""
	//   Extract      target 3       gap 0
	//   Deduplicate  target 3       gap 0
	//   Publish      target 3       gap 0
	// Sales: SUM(amount), parts at "Deduplicate"
	//   Extract      target 122.05  gap 0
	//   Deduplicate  target 114.55  gap -7.5
	//   Publish      target 114.55  gap -7.5
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
