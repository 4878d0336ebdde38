package diff_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/source"
)

// This is large enough for the join to take memory from outside the heap.
func TestAMillionShuffledRows(t *testing.T) {
	const rows = 1_000_000
	table := func(ids []int64, value func(id int64) int64) source.Source {
		builder := array.NewRecordBuilder(memory.DefaultAllocator, schemaOf("id v"))
		for _, id := range ids {
			builder.Field(0).(*array.Int64Builder).Append(id)
			builder.Field(1).(*array.Int64Builder).Append(value(id))
		}
		return source.Batches("rows", builder.Schema(), builder.NewRecordBatch())
	}
	ids := make([]int64, rows)
	for i := range ids {
		ids[i] = int64(i)
	}
	left := table(ids, func(int64) int64 { return 0 })
	others := slices.Concat(ids[3:], []int64{-1, -2, 500})
	rand.New(rand.NewPCG(1, 3)).Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	right := table(others, func(id int64) int64 { return id % 1000 / 999 })

	var first []string
	for _, limit := range []int64{4 << 30, 64 << 20, 8 << 20} {
		r := mustCompare(t, left, right, diff.Options{Key: []string{"id"}, MemoryLimit: limit})
		got := [5]int64{r.MatchedRows, r.DifferentRows, r.LeftOnly, r.RightOnly, r.DuplicateKeys}
		if want := [5]int64{rows - 4, rows / 1000, 3, 2, 1}; got != want {
			t.Errorf("within %d bytes: got %v, want %v", limit, got, want)
		}
		if lines := listed(t, r); first == nil {
			first = lines
		} else if !slices.Equal(lines, first) {
			t.Errorf("within %d bytes, other differences are listed", limit)
		}
	}
}
