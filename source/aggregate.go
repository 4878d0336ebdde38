package source

// Function is an aggregate function. All but a count of rows pass over NULLs.
type Function string

// The aggregate functions.
const (
	Count         Function = "COUNT"
	CountDistinct Function = "COUNT_DISTINCT"
	Sum           Function = "SUM"
	Min           Function = "MIN"
	Max           Function = "MAX"
	Avg           Function = "AVG"
)

// A Total is a function of one column.
type Total struct {
	Function Function
	// Column is a position in the reader's Schema, or AllRows.
	Column int
}

// AllRows is the column of a [Count] of rows.
const AllRows = -1

// An Aggregator is a [Reader] whose server can compute totals, so that its rows
// need not be read.
type Aggregator interface {
	// Aggregate returns a table of the groupBy columns and then the totals, with
	// a row for each group; with no groupBy, one row. It is never asked for [Avg].
	//
	// Values form one group, or count once, only if they are the same in every
	// byte, and sums are exact. Where a collation or rounding could have it
	// otherwise, Aggregate returns an error.
	//
	// It is called before Project and Next, and its result is closed first. After
	// an error, from it or its result, the reader is asked for its rows instead.
	Aggregate(groupBy []int, totals []Total) (Reader, error)
}
