package query

import (
	"github.com/sourcecompare/sourcecompare/internal/segments"
	"github.com/sourcecompare/sourcecompare/source"
)

var _ segments.View = (*columnReader)(nil)

// Viewed lets checksums and histograms reach the server under the query.
func (r *columnReader) Viewed() (source.Reader, []int) { return r.in.unread, r.columns }
