// This example gates a SQL Server job on its output. To run it in a container:
//
//	SOURCECOMPARE_REQUIRE_SQLSERVER=true go test ./examples/sqlserver
package sqlserver_test

import (
	"errors"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/sourcecompare/sourcecompare/dwmatch"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/sqlserver"
	"github.com/sourcecompare/sourcecompare/loaders/sqlserver/sqlservertest"
)

func TestGate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "SQL Server gate")
}

const (
	payments = `
		CREATE TABLE dbo.Payments (LoanId int NOT NULL, PaidOn date NOT NULL, Amount money NOT NULL);
		INSERT INTO dbo.Payments VALUES (17, '2024-01-15', 100.10), (17, '2024-02-15', 100.20), (18, '2024-01-31', 55);`
	// job is what is about to be deployed.
	job = `SELECT LoanId, SUM(Amount) AS Paid, MAX(PaidOn) AS LastPaidOn INTO dbo.LoanTotals FROM dbo.Payments GROUP BY LoanId`
)

var _ = Describe("the loan totals job", Ordered, func() {
	var ledger *sqlservertest.Database

	BeforeAll(func(ctx SpecContext) {
		server, err := sqlservertest.Start(ctx, sqlservertest.Options{AcceptEULA: true})
		if errors.Is(err, sqlservertest.ErrNotAskedFor) {
			Skip(err.Error())
		}
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)

		ledger, err = server.NewDatabase(ctx)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(ledger.Close)

		Expect(ledger.DB.ExecContext(ctx, payments)).Error().NotTo(HaveOccurred())
		Expect(ledger.DB.ExecContext(ctx, job)).Error().NotTo(HaveOccurred())
	})

	It("gives the totals that finance expects", func() {
		totals := sqlserver.Source(ledger.Table("dbo.LoanTotals"))
		Expect(totals).To(dwmatch.MatchSource(loaders.CSV("expected.csv"), dwmatch.Key("LoanId")))
	})

	It("keeps every loan", func() {
		loans := loaders.SQL(ledger.DB, "SELECT DISTINCT LoanId FROM dbo.Payments")
		Expect(loans).To(dwmatch.MatchIDs(sqlserver.Source(ledger.Table("dbo.LoanTotals")), dwmatch.Key("LoanId")))
	})
})
