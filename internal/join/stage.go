package join

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/sourcecompare/sourcecompare/internal/cell"
)

// stageRows is few enough for the rows to stay in the processor's first cache.
const stageRows = 128

// A stage holds the bytes of a few rows, one after the other.
type stage struct {
	data []byte
	// ends holds where each row ends, and while loading where its next cell goes.
	ends [stageRows]int
}

func (s *stage) row(i int) []byte {
	if i == 0 {
		return s.data[:s.ends[0]]
	}
	return s.data[s.ends[i-1]:s.ends[i]]
}

// end makes the bytes appended to data since the row before the i-th row.
func (s *stage) end(i int) { s.ends[i] = len(s.data) }

func framedSize(length int) int { return length + (bits.Len(uint(length+1))+6)/7 }

// load turns columns into rows of framed cells. It goes a column at a time, so
// that the common widths get a loop with no branch.
func (s *stage) load(columns []cell.Vector, from, rows int) {
	next := s.ends[:rows]
	clear(next)
	fixed := 0
	for c := range columns {
		v := &columns[c]
		if v.Width != 0 && v.Nulls == nil {
			fixed += framedSize(v.Width)
			continue
		}
		for i := range next {
			raw, _ := v.At(from + i) // NULL takes one byte, as no bytes do
			next[i] += framedSize(len(raw))
		}
	}
	total := 0
	for i, size := range next {
		next[i], total = total, total+fixed+size
	}
	s.data = slices.Grow(s.data[:0], total)[:total]

	data := s.data
	for c := range columns {
		switch v := &columns[c]; {
		case v.Width == 8 && v.Nulls == nil:
			cells := v.Data[8*from:]
			for i, at := range next {
				to := data[at : at+9]
				to[0], next[i] = 9, at+9
				binary.LittleEndian.PutUint64(to[1:], binary.LittleEndian.Uint64(cells[8*i:]))
			}
		case v.Width == 4 && v.Nulls == nil:
			cells := v.Data[4*from:]
			for i, at := range next {
				to := data[at : at+5]
				to[0], next[i] = 5, at+5
				binary.LittleEndian.PutUint32(to[1:], binary.LittleEndian.Uint32(cells[4*i:]))
			}
		default:
			for i, at := range next {
				raw, present := v.At(from + i)
				next[i] = len(cell.AppendFramed(data[:at], raw, present))
			}
		}
	}
}
