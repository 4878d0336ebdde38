// Package dwmatch holds Gomega matchers that compare two tabular sources:
//
//	Expect(loaders.CSV("expected.csv")).To(dwmatch.MatchSource(
//		loaders.Parquet("out/orders"), dwmatch.Key("order_id")))
//
// The value given to Expect is the left side, and the matcher's is the right.
// A comparison that can't be made is an error, which fails To and NotTo alike.
// Every poll of Eventually and Consistently reads both sources afresh.
//
// The package needs neither Ginkgo nor cgo: with gomega.NewWithT it works in
// plain tests. A matcher remembers its last comparison for its failure
// message, so give each goroutine its own.
package dwmatch

import (
	"github.com/onsi/gomega/types"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/source"
)

// MatchSource succeeds if the actual [source.Source] holds the same data as
// right. With a [Key], rows are paired by it and their cells compared. Without
// one, the sides are compared as multisets of rows.
func MatchSource(right source.Source, opts ...Option) types.GomegaMatcher {
	return newMatcher("MatchSource", "", right, opts)
}

// MatchSchema succeeds if the actual [source.Source] has the columns of right,
// with the same names, types, nullability and order. It reads no rows.
// [IgnoreTypes], [IgnoreNullability], [IgnoreCase] and [IgnoreOrder] relax it.
func MatchSchema(right source.Source, opts ...Option) types.GomegaMatcher {
	return newMatcher("MatchSchema", diff.SchemaOnly, right, append([]Option{CompareSchema()}, opts...))
}

// MatchAggregates succeeds if the totals that [Aggregates] names are the same
// in the actual [source.Source] and in right, in every group of [GroupBy]. The
// two may differ in their other columns, and in their grain.
func MatchAggregates(right source.Source, opts ...Option) types.GomegaMatcher {
	return newMatcher("MatchAggregates", diff.Aggregates, right, opts)
}

// MatchIDs succeeds if the actual [source.Source] and right hold the same
// values of the [Key], each once. Other columns are not read.
func MatchIDs(right source.Source, opts ...Option) types.GomegaMatcher {
	return newMatcher("MatchIDs", diff.IDs, right, opts)
}
