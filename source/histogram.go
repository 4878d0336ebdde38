package source

import "slices"

// A Histogrammer is a [Reader] whose server can count the IDs of an integer
// column by range, so that ranges which are full on both sides need not be read.
//
// Its methods are called before Project and Next, and a column is a position in
// Schema. After an error, the reader must still be able to deliver every row.
type Histogrammer interface {
	// IDRange measures the column. It fails if an ID does not fit an int64.
	IDRange(column int) (IDRange, error)
	// Histogram returns the bins of the given segments, in any order and without
	// their Sum. It may leave out empty ones, and leave Distinct at 0 unless a bin
	// has as many rows as positions. All other counts are exact.
	Histogram(column int, in Segments) ([]Bin, error)
	// KeepIDs narrows the reader to the rows for which keep.Keeps(id) is true,
	// and those whose ID is NULL.
	KeepIDs(column int, keep Segments)
}

// IDRange is the extent of an integer column.
type IDRange struct {
	// Rows counts the rows that have an ID.
	Rows int64
	// Min and Max are the least and greatest ID, if there are rows.
	Min, Max int64
}

// A Bin sums up the rows of one segment.
type Bin struct {
	// Segment is the segment's number.
	Segment int64
	Rows    int64
	// Distinct counts the different positions among the rows.
	Distinct int64
	// Sum holds the two sums of the rows' hashes, modulo 2^64; see [RowHash].
	Sum [2]uint64
	// Unhashed counts the rows that the server could not hash. A bin that has
	// any proves nothing.
	Unhashed int64
}

// Segments cuts the positions First to Last into pieces of one width, numbered
// from 0, and picks some of them. A row's position is its integer key, or a
// hash of its key. Last-First is less than 2^62.
type Segments struct {
	First, Last, Width int64
	// Numbers lists the picked segments in ascending order.
	Numbers []int64
}

// Count returns the number of segments, picked or not.
func (s Segments) Count() int64 { return (s.Last-s.First)/s.Width + 1 }

// Bounds returns the first and last position of a segment.
func (s Segments) Bounds(number int64) (first, last int64) {
	first = s.First + number*s.Width
	return first, first + min(s.Width-1, s.Last-first)
}

// Ranges returns the first and last position of each run of picked segments.
func (s Segments) Ranges() [][2]int64 {
	var ranges [][2]int64
	for i, number := range s.Numbers {
		first, last := s.Bounds(number)
		if i > 0 && number == s.Numbers[i-1]+1 {
			ranges[len(ranges)-1][1] = last
		} else {
			ranges = append(ranges, [2]int64{first, last})
		}
	}
	return ranges
}

// Find returns the index in Numbers of the segment that holds a position, or
// false if no picked segment does.
func (s Segments) Find(position int64) (index int, ok bool) {
	if position < s.First || position > s.Last {
		return 0, false
	}
	number := (position - s.First) / s.Width
	if int64(len(s.Numbers)) == s.Count() {
		return int(number), true
	}
	return slices.BinarySearch(s.Numbers, number)
}

// Keeps reports whether a position is in a picked segment, or outside them all.
func (s Segments) Keeps(position int64) bool {
	_, picked := s.Find(position)
	return picked || position < s.First || position > s.Last
}
