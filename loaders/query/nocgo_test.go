//go:build !cgo

package query_test

import (
	"testing"

	"github.com/sourcecompare/sourcecompare/loaders/query"
	"github.com/sourcecompare/sourcecompare/source"
)

func TestTheEngineIsMissed(t *testing.T) {
	for _, q := range []source.Source{query.Where(orders(t), "id > 1"), query.SQL(orders(t), "FROM <SOURCE>", query.DuckDB())} {
		_, err := read(t.Context(), q, source.Env{})
		wantError(t, err, "DuckDB", "CGO_ENABLED=0")
	}
}
