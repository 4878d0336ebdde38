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
