package ginkgo_suite_test

import "github.com/sourcecompare/sourcecompare/ginkgo_suite"

// Put the call at the top level of a file in a Ginkgo suite.
func ExampleDescribeScenarios() {
	var _ = ginkgo_suite.DescribeScenarios("scenarios/*.json", "flowman/checks.yml")
}

func ExampleOptions_DescribeScenarios() {
	var _ = ginkgo_suite.Options{
		ResultDir: "results",
		Vars:      map[string]string{"day": "2026-03-01"},
	}.DescribeScenarios("scenarios/*.yml")
}
