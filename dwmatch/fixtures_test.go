package dwmatch_test

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/onsi/gomega"

	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/source"
)

type order struct {
	ID     int64   `json:"id"`
	Status string  `json:"status"`
	Total  float64 `json:"total"`
}

func orders() source.Source {
	return loaders.Rows([]order{{1, "open", 10}, {2, "paid", 20}, {3, "paid", 30}})
}

// altered is orders with another total in row 2.
func altered() source.Source {
	return loaders.Rows([]order{{1, "open", 10}, {2, "paid", 20.5}, {3, "paid", 30}})
}

// scripted is a source whose every opening is up to a function, which learns
// the opening's number, from 1.
type scripted struct {
	open  func(ctx context.Context, n int64) (source.Source, error)
	opens atomic.Int64
}

func (s *scripted) String() string { return "scripted" }

func (s *scripted) Open(ctx context.Context, env source.Env) (source.Reader, error) {
	src, err := s.open(ctx, s.opens.Add(1))
	if err != nil {
		return nil, err
	}
	return src.Open(ctx, env)
}

// turnsAt is before until its nth opening, and after from then on.
func turnsAt(n int64, before, after source.Source) *scripted {
	return &scripted{open: func(_ context.Context, opening int64) (source.Source, error) {
		if opening < n {
			return before, nil
		}
		return after, nil
	}}
}

func broken(err error) *scripted {
	return &scripted{open: func(context.Context, int64) (source.Source, error) { return nil, err }}
}

func stalled() *scripted {
	return &scripted{open: func(ctx context.Context, _ int64) (source.Source, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}}
}

// failure returns the message of an assertion, or "" if it passes.
func failure(assert func(g gomega.Gomega)) (message string) {
	assert(gomega.NewGomega(func(m string, _ ...int) { message = m }))
	return message
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

func fileNames(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
