package main

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/dwmatch"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/source"
)

func TestOrders(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Orders")
}

var _ = Describe("The orders load", func() {
	expected := loaders.CSV("data/expected.csv")

	loadIn := func(shopZone string) source.Source {
		table := filepath.Join(GinkgoT().TempDir(), "orders.parquet")
		Expect(load("data/shop_export.csv", shopZone, table)).To(Succeed())
		return loaders.Parquet(table)
	}

	It("gives the expected orders", func(ctx SpecContext) {
		Expect(expected).To(dwmatch.MatchSource(loadIn("Europe/Berlin"),
			dwmatch.Key("order_id"), dwmatch.Exclude("loaded_at"), dwmatch.MinRows(1), dwmatch.Context(ctx)))
	})

	It("gives the expected takings for each status", func() {
		Expect(expected).To(dwmatch.MatchAggregates(loadIn("Europe/Berlin"),
			dwmatch.Aggregates(diff.Aggregate{Function: source.Count}, diff.Aggregate{Function: source.Sum, Column: "total"}),
			dwmatch.GroupBy("status")))
	})

	It("keeps the schema of the table in production", func() {
		Expect(loaders.Parquet("data/orders.parquet")).To(dwmatch.MatchSchema(loadIn("Europe/Berlin")))
	})

	// This spec catches the failure and prints it, so the suite stays green.
	It("is stopped by the gate when it takes the shop's times for UTC", func() {
		failure := InterceptGomegaFailure(func() {
			Expect(expected).To(dwmatch.MatchSource(loadIn("UTC"),
				dwmatch.Key("order_id"), dwmatch.Exclude("loaded_at"), dwmatch.Monikers("expected", "warehouse")))
		})
		Expect(failure).To(MatchError(ContainSubstring("1h later in warehouse")))
		AddReportEntry("What a failure looks like", "\n"+failure.Error())
	})
})
