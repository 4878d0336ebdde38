package cli

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/sourcecompare/sourcecompare/internal/jobs"
	"github.com/sourcecompare/sourcecompare/internal/run"
	"github.com/sourcecompare/sourcecompare/loaders/spark"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff LEFT RIGHT",
		Short: "Compare two files or tables, without a config",
		Long: `Compare two sources and print a report. With --key, rows are paired by it and
their cells compared. Without, the sides are compared as multisets of rows.

` + sideFlagsHelp + `

Exit status: 0 equal, 1 different, 2 could not compare.`,
		Example: `  sourcecompare diff expected.csv out/orders --key order_id
  sourcecompare diff old.parquet new.parquet --key id --exclude loaded_at --tolerance total=0.01
  sourcecompare diff postgres://etl@db/shop lake/orders --table orders --password-env DB_PASSWORD --key id
  sourcecompare diff lines.csv facts.parquet --aggregate 'SUM(amount)' --group-by day`,
		Args: wantArgs(2, 2, "a left and a right side"),
	}
	cmd.Flags().SortFlags = false
	var s run.Scenario
	rules := addRuleFlags(cmd)
	sides := addSideFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&s.Name, "name", "", "a `NAME` for the report and its files")
	flags.DurationVar(&s.Timeout, "timeout", 0, "give up after this `DURATION`, such as 90s")
	flags.DurationVar(&s.Retry.For, "retry-for", 0, "compare sides that differ again for this `DURATION`, so that a replica can catch up")
	flags.DurationVar(&s.Retry.Every, "retry-every", time.Second, "the `DURATION` of the pause between retries")
	runFlags := addRunFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		left, right, err := sides.sides(args[0], args[1])
		if err != nil {
			return usageError(cmd, err)
		}
		if s.Timeout < 0 || s.Retry.For < 0 || s.Retry.Every <= 0 {
			return usageError(cmd, errors.New("--timeout, --retry-for and --retry-every must be positive"))
		}
		if s.Options, err = rules.options(); err != nil {
			return usageError(cmd, err)
		}
		var leftErr, rightErr error
		s.Left, leftErr = left.source()
		s.Right, rightErr = right.source()
		if runFlags.spark != "" {
			s.Options.Engine = spark.Remote(runFlags.spark)
		}
		job := jobs.Single(s, cmp.Or(leftErr, rightErr), runFlags.jobOptions())
		return runFlags.runJobs(cmd, []jobs.Job{job})
	}
	return cmd
}
