package join

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sourcecompare/sourcecompare/internal/cell"
	"github.com/sourcecompare/sourcecompare/internal/rule"
)

// entryCost is the most bytes of table that one record takes.
const entryCost = 64

// A table groups the records of one bucket by key. It holds no pointer but to
// the pages, so the garbage collector has nothing to scan.
type table struct {
	pages [][]byte
	// A slot holds half of a key's hash, and its entry's position plus one.
	slots   []uint64
	entries []entry
	loaded  []byte
	fetched byte
}

// A place is a page's position, and a record's offset in it.
type place struct{ page, offset uint32 }

type entry struct {
	rows [2]int64
	// at is, for each side, the record with the least spelling among those that
	// stand for its rows. The same records then show, whatever their order was.
	at [2]place
	// same says that the key's first two records are rows with the same bytes.
	same bool
}

func (t *table) buffer(size int64) []byte {
	t.loaded = slices.Grow(t.loaded[:0], int(size))[:size]
	return t.loaded
}

// read sets r to the record at a place, and returns its stored form.
func (t *table) read(at place, r *record) []byte {
	stored := t.pages[at.page][at.offset:]
	return stored[:r.cut(stored)]
}

// prefetch reads a page into the cache at full speed. Walking its records would
// wait for each, since only a record's header says where the next one is.
func (t *table) prefetch(page []byte) {
	var sum byte
	for at := 0; at < len(page); at += cacheLine {
		sum += page[at]
	}
	t.fetched = sum
}

// side is the side whose spelling stands for the key.
func (e *entry) side() int {
	if e.rows[rule.Left] > 0 {
		return rule.Left
	}
	return rule.Right
}

// index fills the worker's table from pages that hold the given number of records.
func (w *worker) index(pages [][]byte, records int64) {
	t := &w.table
	mask := uint64(1)<<bits.Len64(uint64(records+records/2)) - 1
	t.pages, t.entries = pages, slices.Grow(t.entries[:0], int(records))
	t.slots = append(t.slots[:0], make([]uint64, mask+1)...)

	var r, known record
	for p, page := range pages {
		t.prefetch(page)
		for offset := 0; offset < len(page); {
			at := place{uint32(p), uint32(offset)}
			offset += r.cut(page[offset:])
			hash := xxh3.Hash(r.key)
			for i := hash & mask; ; i = (i + 1) & mask {
				slot := t.slots[i]
				if slot == 0 {
					t.entries = append(t.entries, entry{rows: r.rows(), at: [2]place{at, at}})
					t.slots[i] = hash>>32<<32 | uint64(len(t.entries))
					break
				}
				if slot>>32 != hash>>32 {
					continue
				}
				e := &t.entries[uint32(slot)-1]
				if t.read(e.at[e.side()], &known); bytes.Equal(known.key, r.key) {
					e.same = w.byBytes && known.kind+r.kind == leftRow+rightRow && bytes.Equal(known.body, r.body)
					t.merge(e, &r, at)
					break
				}
			}
		}
	}
}

func (t *table) merge(e *entry, r *record, at place) {
	for side, rows := range r.rows() {
		if rows == 0 {
			continue
		}
		if e.rows[side] == 0 {
			e.at[side] = at
		} else if len(r.spelling) > 0 {
			var known record
			if t.read(e.at[side], &known); bytes.Compare(r.spelling, known.spelling) < 0 {
				e.at[side] = at
			}
		}
		e.rows[side] += rows
	}
}

// settle sets r to the record of a key that each side has once: an equal or a
// changed pair.
func (w *worker) settle(e *entry, r *record) {
	if w.table.read(e.at[rule.Left], r); r.kind != leftRow {
		return
	}
	if !e.same {
		var right record
		if w.table.read(e.at[rule.Right], &right); w.compareRows(r, &right) {
			r.kind, r.body = changedPair, w.body
			return
		}
	}
	r.kind, r.body = equalPair, nil
}

// cancel counts the rows of a multiset that both sides have, and leaves the rest.
func (w *worker) cancel(e *entry) (left bool) {
	both := min(e.rows[rule.Left], e.rows[rule.Right])
	w.counts.Matched += both
	e.rows[rule.Left] -= both
	e.rows[rule.Right] -= both
	return e.rows != [2]int64{}
}

// sweep replaces a bucket's records in memory by one for each key, and returns
// how many of those are still open.
func (h *hand) sweep(from *store, bucket int) (open int64) {
	pages, size := from.detach(bucket)
	h.index(pages, size.records)
	var r record
	for i := range h.table.entries {
		e := &h.table.entries[i]
		if h.Multiset && !h.cancel(e) {
			continue
		}
		if e.rows == [2]int64{1, 1} {
			h.settle(e, &r)
			h.settled.add(bucket, r.kind, r.key, r.spelling, r.body)
			continue
		}
		stored, total := h.table.read(e.at[e.side()], &r), e.rows[rule.Left]+e.rows[rule.Right]
		if total == 1 && r.kind != tally {
			h.open.copy(bucket, stored)
			open++
			continue
		}
		if h.body = appendTally(h.body[:0], e.rows); h.Multiset {
			h.open.add(bucket, tally, r.key, r.spelling, h.body)
			open++
		} else {
			h.settled.add(bucket, tally, r.key, r.spelling, h.body)
		}
	}
	h.table.pages = nil
	from.free(pages)
	return open
}

// report counts every key of the table, and tells the sink of those that differ.
func (w *worker) report() (err error) {
	var r record
	for i := 0; i < len(w.table.entries) && err == nil; i++ {
		e := &w.table.entries[i]
		if w.Multiset && !w.cancel(e) {
			continue
		}
		side := e.side()
		w.table.read(e.at[side], &r)
		if w.inBitmap(r.key) {
			e.rows[rule.Left]++
			e.rows[rule.Right]++
			w.counts.Matched--
		}
		found := Finding{Key: r.key, Spelling: r.spelling, Side: side}
		switch {
		case w.Multiset, e.rows[rule.Left]+e.rows[rule.Right] == 1:
			if !w.Multiset {
				found.Body = r.body
			}
			w.counts.Only[side] += e.rows[side]
			err = w.sink.OneSided(found, e.rows[side])
		case e.rows == [2]int64{1, 1}:
			w.counts.Matched++
			if w.settle(e, &r); r.kind == changedPair {
				w.counts.Different++
				found.Body = r.body
				err = w.sink.Changed(found)
			}
		default:
			w.counts.Duplicates++
			err = w.sink.Duplicate(found, e.rows)
		}
	}
	w.table.pages = nil
	return err
}

func (w *worker) inBitmap(key []byte) bool {
	if w.seen == nil || w.seen.count == 0 {
		return false
	}
	raw, present, _ := w.Key[0].Rule.CutKey(w.key[:0], key)
	w.key = raw
	return present && w.seen.has(cell.Signed(raw))
}
