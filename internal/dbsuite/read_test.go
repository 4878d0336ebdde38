package dbsuite

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega/format"

	"github.com/sourcecompare/sourcecompare/internal/origin"
	"github.com/sourcecompare/sourcecompare/internal/sqlread"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/source"
)

func TestTablesSubqueriesAndConditions(t *testing.T) {
	onEveryServer(t, func(t *testing.T, s server) {
		quote := sqlread.Dialect(s.Dialect).Quote
		odd := "Odd \"`] name"
		if isBabelfish(t, s) {
			odd = "Odd ` name" // it does not know ]] for ]
		}
		s.Exec(t, "CREATE TABLE t (id int PRIMARY KEY, note varchar(9))", "INSERT INTO t VALUES (1, 'a;--'), (2, 'b')",
			"CREATE TABLE "+quote(odd)+" ("+quote("a b")+" int, "+quote("select")+" int)", "INSERT INTO "+quote(odd)+" VALUES (7, 8)")
		for _, c := range []struct{ table, where, want string }{
			{"t", "id = 2", "2|b"},
			{"t", "note = 'a;--' OR id = 9 -- a comment", "1|a;--"},
			{"(SELECT id FROM t) AS x", "x.id > 1", "2"},
			{"(SELECT id FROM t WHERE id = 1)", "", "1"},
			{"SELECT COUNT(*) AS n FROM t;", "", "2"},
			{quote(odd), "", "7|8"},
		} {
			read(t.Context(), s.source(loaders.Database{Table: c.table, Where: c.where})).want(t, c.want)
		}
		read(t.Context(), s.source(loaders.Database{Table: "t", Where: "id > 5"})).want(t)
		wantError(t, read(t.Context(), s.table("missing")).err, "reading missing on "+s.Addr+"/"+s.Name)
		wantError(t, read(t.Context(), s.source(loaders.Database{Table: "t", Where: "nope = 1"})).err, "nope")
	})
}

func TestOnlySelectedColumnsAreFetched(t *testing.T) {
	onEveryServer(t, func(t *testing.T, s server) {
		s.Exec(t, "CREATE TABLE t (id int, bulky varchar(9), n int)", "INSERT INTO t VALUES (1, 'a', 2), (3, 'b', 4)")
		d := read(t.Context(), s.source(loaders.Database{Table: "t", Where: "id < 3"}), 0, 2)
		d.want(t, "1|2")
		if last := d.statements[len(d.statements)-1]; strings.ContainsAny(last, "*") || strings.Contains(last, "bulky") || !strings.Contains(last, "id < 3") {
			t.Errorf("the rows were fetched with %s", last)
		}
		read(t.Context(), s.table("t"), []int{}...).want(t, "", "")
	})
}

func TestTimeZone(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	onEveryServer(t, func(t *testing.T, s server) {
		s.Exec(t, "CREATE TABLE t (wall "+s.pick("timestamp", "datetime", "datetime2")+", instant "+s.pick("timestamptz", "timestamp", "datetimeoffset")+", d date)",
			"INSERT INTO t VALUES ('2024-07-01 12:00:00', '2024-07-01 12:00:00', '2024-07-01')")
		read(t.Context(), s.table("t")).want(t, "2024-07-01 12:00:00|2024-07-01 12:00:00|2024-07-01")
		d := read(t.Context(), s.source(loaders.Database{Table: "t", TimeZone: berlin}))
		if d.want(t, "2024-07-01 10:00:00|2024-07-01 12:00:00|2024-07-01"); d.err == nil && source.TraitsOf(d.schema.Field(2)).Zone != "Europe/Berlin" {
			t.Errorf("the date does not carry the zone: %v", d.schema.Field(2))
		}
	})
}

func TestLogins(t *testing.T) {
	onEveryServer(t, func(t *testing.T, s server) {
		const table = "SELECT 1 AS one"
		src := s.source(loaders.Database{URL: s.JDBC, User: s.User, Password: s.Password, Table: table})
		read(t.Context(), src).want(t, "1")

		// What Origin tells a cluster must lead to the same place.
		url, user, password, err := origin.Of(s.table(table)).(origin.Database).JDBC()
		if err != nil || !strings.HasPrefix(url, "jdbc:") || strings.Contains(url, s.Password) {
			t.Fatalf("got the JDBC URL %s, error %v", url, err)
		}
		read(t.Context(), s.source(loaders.Database{URL: url, User: user, Password: password, Table: table})).want(t, "1")

		err = read(t.Context(), s.source(loaders.Database{Password: "wrong-" + s.Password, Table: table})).err
		wantError(t, err, "connecting to "+s.Addr, s.User)

		for _, src := range []source.Source{src, s.table(table), loaders.SQL(s.DB, table)} {
			if shown := format.Object(src, 0) + fmt.Sprintf("%v %+v %#v", src, src, src); strings.Contains(shown, s.Password) {
				t.Errorf("the password shows in %s", shown)
			}
		}
	})
}

// The abilities of a reader share its session, and must be able to fall back on reading.
func TestASessionOutlivesItsStatements(t *testing.T) {
	onEveryServer(t, func(t *testing.T, s server) {
		s.Exec(t, "CREATE TABLE t (id int PRIMARY KEY, note varchar(9))", "INSERT INTO t VALUES (1, 'a'), (2, 'b')")
		opened, err := s.table("t").Open(t.Context(), source.Env{})
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		r := opened.(*sqlread.Reader)
		_, err = r.Select("SELECT nope " + r.FromWhere())
		wantError(t, err, "nope")

		var greatest, narrowed, all dump
		result, err := r.Select("SELECT MAX(id) AS m "+r.FromWhere("id < "+r.Dialect().Placeholder(1)), 2)
		if err != nil {
			t.Fatal(err)
		}
		greatest.drain(result)
		result.Close()
		greatest.want(t, "1")

		narrow := r.Narrow("note = "+r.Dialect().Placeholder(1), "b")
		narrowed.drain(narrow)
		narrow.Close()
		narrowed.want(t, "2|b")

		if collation, err := r.Collation(1); collation == "" || err != nil {
			t.Errorf("got the collation %q, error %v", collation, err)
		}
		if _, ok := r.EstimateRows(); !ok {
			t.Error("there is no estimate")
		}
		all.drain(r)
		slices.Sort(all.rows)
		all.want(t, "1|a", "2|b")
	})
}
