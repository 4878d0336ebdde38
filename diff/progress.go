package diff

import "sync/atomic"

// Progress counts the rows of a running comparison, both sides together. Any
// goroutine may read it.
type Progress struct {
	// Read is the number of rows read so far.
	Read atomic.Int64
	// Expected estimates the rows to read in all, or is 0 if that is unknown.
	Expected atomic.Int64
}
