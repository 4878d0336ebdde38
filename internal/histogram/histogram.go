// Package histogram narrows a comparison of integer IDs to the ranges that are
// not full on both sides.
//
// Equal counts prove nothing, as one ID may stand in for another. A range is
// resolved only if each side has as many rows in it, and as many different IDs,
// as the range is wide.
package histogram

import (
	"errors"
	"fmt"

	"github.com/sourcecompare/sourcecompare/internal/segments"
	"github.com/sourcecompare/sourcecompare/source"
)

const (
	// leastRows is the size below which all IDs cost less than the round trips.
	leastRows = 2000
	// mostBits bounds the marks that a pass keeps for the IDs that it has seen.
	mostBits = 1 << 29
)

var errSparse = errors.New("the IDs are sparse, or the differences dense")

// Narrow leaves out of the sides the ranges of IDs that both have in full. An
// interval above 0 is the width of the first bins. After an error, the sides
// still have all their rows.
func Narrow(sides [2]segments.Side, key segments.Column, interval int64) (*segments.Narrowed, error) {
	for _, side := range sides {
		if side.Server == nil && side.Reopen == nil {
			return nil, fmt.Errorf("%s is neither a table, an index nor a file", side.Name)
		}
	}
	if sides[0].Server == nil && sides[1].Server == nil {
		return nil, errors.New("neither side is a table or an index")
	}
	ids, err := segments.SharedIDs(sides, key)
	if err != nil {
		return nil, err
	}
	if ids.Rows < leastRows {
		return nil, errors.New("there are too few IDs")
	}
	all := segments.Cut(ids.Min, ids.Max, ids.Rows)
	if interval > 0 {
		all = segments.CutAt(ids.Min, ids.Max, interval)
	}
	found, err := segments.Search{
		Indexed: true,
		Rows:    ids.Rows,
		Summarize: func(side int, in source.Segments) ([]source.Bin, error) {
			if s := sides[side]; s.Server != nil {
				return s.Server.Histogram(s.OnServer(key.At[side]), in)
			}
			return count(sides[side], key.At[side], segments.LocateIDs(key, side), in)
		},
		Proves: func(left, right source.Bin, positions int64) bool {
			return left.Rows == positions && left.Distinct == positions && right.Distinct == positions
		},
	}.Run(all)
	if errors.Is(err, segments.ErrDense) {
		err = errSparse
	}
	if err != nil {
		return nil, err
	}
	n := &segments.Narrowed{Proven: found.Proven}
	for i, side := range sides {
		if n.Readers[i] = side.Reader; side.Server != nil {
			side.Server.KeepIDs(side.OnServer(key.At[i]), found.Open)
		} else {
			n.Readers[i], n.Scanned = side.Filter(found, segments.LocateIDs(key, i)), found.Proven
		}
	}
	return n, nil
}

// count makes the histogram of a side that has no server to do so.
func count(side segments.Side, column int, locate segments.Locator, in source.Segments) ([]source.Bin, error) {
	bins, seen := make([]source.Bin, len(in.Numbers)), make([][]uint64, len(in.Numbers))
	for i, number := range in.Numbers {
		bins[i].Segment = number
	}
	room := int64(mostBits)
	return bins, side.Scan([]int{column}, func(b segments.Batch) error {
		position, err := locate(b)
		if err != nil {
			return err
		}
		for row := range b.Rows() {
			id, ok := position(row)
			i, picked := in.Find(id)
			if !ok || !picked {
				continue
			}
			if bins[i].Rows++; bins[i].Rows == 1 && in.Width <= room {
				seen[i], room = make([]uint64, (in.Width+63)/64), room-in.Width
			}
			if bit := (id - in.First) % in.Width; seen[i] != nil && seen[i][bit/64]>>(bit%64)&1 == 0 {
				seen[i][bit/64] |= 1 << (bit % 64)
				bins[i].Distinct++
			}
		}
		return nil
	})
}
