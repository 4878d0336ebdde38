package dbsuite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sourcecompare/sourcecompare/internal/cell"
	"github.com/sourcecompare/sourcecompare/internal/dbconn"
	"github.com/sourcecompare/sourcecompare/internal/sqlread"
	"github.com/sourcecompare/sourcecompare/internal/testserver"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/source"
)

func TestMain(m *testing.M) { testserver.Main(m) }

// A server is a test's own database.
type server struct{ *testserver.Database }

// onEveryServer runs a test against each kind of server.
func onEveryServer(t *testing.T, test func(*testing.T, server)) {
	t.Run("PostgreSQL", func(t *testing.T) { test(t, server{testserver.Postgres(t)}) })
	t.Run("MariaDB", func(t *testing.T) { test(t, server{testserver.MariaDB(t)}) })
	t.Run("SQLServer", func(t *testing.T) { test(t, server{testserver.SQLServer(t)}) })
}

// pick chooses the text for the server's dialect.
func (s server) pick(postgres, mysql, sqlServer string) string {
	return map[string]string{"postgres": postgres, "mysql": mysql, "sqlserver": sqlServer}[s.Dialect]
}

// source fills in the server's native URL, unless d has one.
func (s server) source(d loaders.Database) source.Source {
	if d.URL == "" {
		d.URL = s.URL
	}
	return dbconn.Source(sqlread.Dialect(s.Dialect), d)
}

func (s server) table(name string) source.Source { return s.source(loaders.Database{Table: name}) }

// A dump is all that a source yields, as text.
type dump struct {
	schema     *arrow.Schema
	rows       []string // cells joined by |
	statements []string
	warnings   []string
	err        error
}

// read dumps the given columns of src, or with none given, all.
func read(ctx context.Context, src source.Source, columns ...int) (d dump) {
	r, err := src.Open(ctx, d.env())
	if d.err = err; err != nil {
		return d
	}
	defer func() { d.err = errors.Join(d.err, r.Close()) }()
	selected := r
	if columns != nil {
		if selected, d.err = source.Select(r, columns); d.err != nil {
			return d
		}
	}
	d.drain(selected)
	return d
}

func (d *dump) env() source.Env {
	var mu sync.Mutex
	note := func(list *[]string, text string) {
		mu.Lock()
		defer mu.Unlock()
		*list = append(*list, text)
	}
	return source.Env{
		OnWarning: func(message string) { note(&d.warnings, message) },
		OnSQL:     func(statement string, _ time.Duration) { note(&d.statements, statement) },
	}
}

func (d *dump) drain(r source.Reader) {
	d.schema = r.Schema()
	for {
		batch, err := r.Next()
		if err != nil {
			if err != io.EOF { //nolint:errorlint // only io.EOF itself is the end
				d.err = err
			}
			return
		}
		rows := make([][]string, batch.NumRows())
		for c, f := range d.schema.Fields() {
			at, err := cell.Reader(f, batch.Column(c))
			if d.err = err; err != nil {
				return
			}
			for i := range rows {
				rows[i] = append(rows[i], at(i).String())
			}
		}
		for _, row := range rows {
			d.rows = append(d.rows, strings.Join(row, "|"))
		}
		batch.Release()
	}
}

// want checks the rows, in order.
func (d dump) want(t *testing.T, rows ...string) {
	t.Helper()
	if d.err != nil || !slices.Equal(d.rows, rows) {
		t.Errorf("got %.200q, error %v\nwant %.200q", d.rows, d.err, rows)
	}
}

// wantError checks that an error has all the parts, and not the password.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v\nwant one with %q", err, part)
		}
	}
	if strings.Contains(fmt.Sprintf("%v %#v", err, err), testserver.Password) {
		t.Errorf("the error shows the password: %v", err)
	}
}

// A typeCase is a column type, with pairs of a literal and the value it reads as.
type typeCase struct {
	declared, arrow string
	pairs           []string
}

func typed(declared, arrow string, pairs ...string) typeCase { return typeCase{declared, arrow, pairs} }

// checkTypes stores each case's literals and a NULL, and reads them back.
func checkTypes(t *testing.T, s server, cases []typeCase) {
	marksNotNull := !isBabelfish(t, s)
	for i, c := range cases {
		t.Run(c.declared, func(t *testing.T) {
			table := fmt.Sprintf("types%d", i)
			s.Exec(t, "CREATE TABLE "+table+" (id int PRIMARY KEY, v "+c.declared+" NULL)", "INSERT INTO "+table+" VALUES (0, NULL)")
			want := []string{"0|NULL"}
			for n := 1; 2*n <= len(c.pairs); n++ {
				s.Exec(t, fmt.Sprintf("INSERT INTO %s VALUES (%d, %s)", table, n, c.pairs[2*n-2]))
				want = append(want, fmt.Sprintf("%d|%s", n, c.pairs[2*n-1]))
			}
			d := read(t.Context(), s.table(table))
			slices.Sort(d.rows)
			slices.Sort(want)
			if d.want(t, want...); d.err != nil {
				return
			}
			if got := cell.TypeName(d.schema.Field(1)); got != c.arrow {
				t.Errorf("got the type %s, want %s", got, c.arrow)
			}
			if d.schema.Field(0).Nullable && marksNotNull || !d.schema.Field(1).Nullable {
				t.Errorf("the nullability is wrong in %v", d.schema)
			}
		})
	}
}
