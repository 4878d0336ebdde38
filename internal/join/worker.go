package join

import (
	"bytes"
	"slices"

	"github.com/sourcecompare/sourcecompare/internal/cell"
	"github.com/sourcecompare/sourcecompare/internal/rule"
)

// A worker is one goroutine's counts and reusable buffers.
type worker struct {
	*joiner
	sink   Sink
	counts Counts

	key, body []byte
	sides     [2]cell.Value
	table     table
	// rows are positions in a chunk, whose bodies are in stage.
	rows                   []int
	stage, keys, spellings stage

	// For the pairs of one block: whether each is dealt with, whether each cell
	// of a column differs, and the columns that have such a cell.
	done      []bool
	differs   [][]bool
	differing []int
}

// equal applies a column's rule to two cells.
func (w *worker) equal(r *rule.Rule, left, right Cell) bool {
	if r.SameLayout && left.Present == right.Present && bytes.Equal(left.Raw, right.Raw) {
		return true
	}
	r.Read(rule.Left, left.Raw, left.Present, &w.sides[rule.Left])
	r.Read(rule.Right, right.Raw, right.Present, &w.sides[rule.Right])
	return r.Equal(&w.sides[rule.Left], &w.sides[rule.Right])
}

func cellAt(v *cell.Vector, i int) Cell {
	raw, present := v.At(i)
	return Cell{raw, present}
}

// do compares a task's runs and puts its loose rows in the buckets.
func (h *hand) do(t *task) {
	for _, r := range t.runs {
		if h.Multiset {
			h.counts.Matched += int64(r.rows)
			continue
		}
		for at := 0; at < r.rows; at += largeBlock {
			h.compareBlock(t.chunks, r.at[rule.Left]+at, r.at[rule.Right]+at, min(largeBlock, r.rows-at))
		}
	}
	for side, spans := range t.loose {
		c := t.chunks[side]
		for _, s := range spans {
			for from := s.from; from < s.to; from += stageRows {
				h.rows = h.rows[:0]
				for row := from; row < min(from+stageRows, s.to); row++ {
					h.rows = append(h.rows, row)
				}
				h.stage.load(c.values, from, len(h.rows))
				h.addRows(&h.open, byte(side), side, c)
			}
		}
	}
}

// addRows writes a record for each of h.rows, whose bodies are staged. Keys,
// hashes and copies each take a pass of their own: a hash of bytes just written
// would wait for all earlier writes, and those to the buckets miss the cache.
func (h *hand) addRows(to *writer, kind byte, side int, c *chunk) {
	keys, spellings := &h.keys, &h.spellings
	keys.data, spellings.data = keys.data[:0], spellings.data[:0]
	for i, row := range h.rows {
		for k := range c.key {
			raw, present := c.key[k].At(row)
			if r := h.Key[k].Rule; h.Multiset || r.Reversible() {
				keys.data = r.AppendKey(keys.data, side, raw, present)
			} else {
				coded, _ := c.match[k].At(row)
				keys.data = append(keys.data, coded...)
			}
			if h.spelled {
				spellings.data = cell.AppendFramed(spellings.data, raw, present)
			}
		}
		keys.end(i)
		spellings.end(i)
	}
	var buckets [stageRows]int
	for i := range h.rows {
		buckets[i] = h.bucketOf(keys.row(i))
	}
	to.prefetch(buckets[:len(h.rows)])
	for i := range h.rows {
		to.add(buckets[i], kind, keys.row(i), spellings.row(i), h.stage.row(i))
	}
}

// compareBlock settles n pairs, from the left chunk's row i and the right's j.
func (h *hand) compareBlock(chunks [2]*chunk, i, j, n int) {
	left, right := chunks[rule.Left], chunks[rule.Right]
	h.done = append(h.done[:0], make([]bool, n)...)
	h.differing = h.differing[:0]
	for c := range h.Values {
		h.compareColumn(c, &left.values[c], &right.values[c], i, j, n)
	}
	if len(h.differing) > 0 {
		h.addPairs(changedPair, chunks, i, j)
	}
	if h.seen == nil || !h.seen.take(&left.key[0], i, h.done) {
		h.addPairs(equalPair, chunks, i, j)
	}
}

// addPairs records the block's changed pairs, which are those done, or else its
// equal pairs that are not.
func (h *hand) addPairs(kind byte, chunks [2]*chunk, i, j int) {
	for k := 0; k < len(h.done); {
		h.rows, h.stage.data = h.rows[:0], h.stage.data[:0]
		for ; k < len(h.done) && len(h.rows) < stageRows; k++ {
			if h.done[k] != (kind == changedPair) {
				continue
			}
			if kind == changedPair {
				h.stage.data = h.appendChanges(h.stage.data, chunks[rule.Left], chunks[rule.Right], i+k, j+k, k)
			}
			h.stage.end(len(h.rows))
			h.rows = append(h.rows, i+k)
		}
		h.addRows(&h.settled, kind, rule.Left, chunks[rule.Left])
	}
}

// compareColumn marks the cells of a block that differ, and their pairs as done.
func (w *worker) compareColumn(c int, a, b *cell.Vector, i, j, n int) {
	r := w.Values[c].Rule
	if r.SameLayout && sameBlock(a, b, i, j, n) {
		return
	}
	var marks []bool
	for at := 0; at < n; at += smallBlock {
		size := min(smallBlock, n-at)
		if r.SameLayout && sameBlock(a, b, i+at, j+at, size) {
			continue
		}
		for k := at; k < at+size; k++ {
			if w.equal(r, cellAt(a, i+k), cellAt(b, j+k)) {
				continue
			}
			if marks == nil {
				if len(w.differs) == len(w.differing) {
					w.differs = append(w.differs, make([]bool, largeBlock))
				}
				marks = w.differs[len(w.differing)]
				clear(marks[:n])
				w.differing = append(w.differing, c)
			}
			marks[k], w.done[k] = true, true
		}
	}
}

// appendChanges appends the body of the block's k-th pair, which is the left
// chunk's row i and the right's j.
func (w *worker) appendChanges(body []byte, left, right *chunk, i, j, k int) []byte {
	if !w.WholePairs {
		for d, c := range w.differing {
			if w.differs[d][k] {
				body = appendCellPair(body, c, true, cellAt(&left.values[c], i), cellAt(&right.values[c], j))
			}
		}
		return body
	}
	for c := range left.values {
		d, found := slices.BinarySearch(w.differing, c)
		body = appendCellPair(body, c, found && w.differs[d][k], cellAt(&left.values[c], i), cellAt(&right.values[c], j))
	}
	for c := range left.key {
		body = appendCellPair(body, len(w.Values)+c, false, cellAt(&left.key[c], i), cellAt(&right.key[c], j))
	}
	return body
}

// compareRows reports whether two row records differ, and then sets w.body to
// that of their pair.
func (w *worker) compareRows(left, right *record) (differ bool) {
	w.body = w.body[:0]
	var x, y Cell
	restX, restY := left.body, right.body
	for c := range w.Values {
		x.Raw, x.Present, restX = cell.CutFramed(restX)
		y.Raw, y.Present, restY = cell.CutFramed(restY)
		differs := !w.equal(w.Values[c].Rule, x, y)
		if differ = differ || differs; differs || w.WholePairs {
			w.body = appendCellPair(w.body, c, differs, x, y)
		}
	}
	restX, restY = left.spelling, right.spelling
	for c := 0; w.WholePairs && c < len(w.Key); c++ {
		x.Raw, x.Present, restX = cell.CutFramed(restX)
		y.Raw, y.Present, restY = cell.CutFramed(restY)
		w.body = appendCellPair(w.body, len(w.Values)+c, false, x, y)
	}
	return differ
}
