//go:build cgo

package query_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/query"
	"github.com/sourcecompare/sourcecompare/source"
)

// FuzzTranslator translates any text, and runs what comes of it. DuckDB's
// parser must never find fault with that.
func FuzzTranslator(f *testing.F) {
	paths, _ := filepath.Glob("testdata/spark/*.sql")
	for _, path := range paths {
		for i, c := range readQueries(f, path) {
			if i%8 == 0 {
				f.Add(c.sql)
			}
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		r, err := query.SQL(loaders.Parquet("testdata/spark/source.parquet"), sql).Open(ctx, source.Env{MemoryLimit: 128 << 20})
		if err == nil {
			defer r.Close()
			_, err = r.Next()
		}
		if err != nil && (strings.Contains(strings.ToLower(err.Error()), "internal error") || strings.Contains(err.Error(), "Parser Error")) {
			t.Error(err)
		}
	})
}
