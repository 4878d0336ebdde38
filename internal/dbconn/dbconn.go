// Package dbconn chooses a database's loader at run time, and so links every driver.
package dbconn

import (
	"fmt"

	"github.com/sourcecompare/sourcecompare/internal/dburl"
	"github.com/sourcecompare/sourcecompare/internal/sqlread"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/loaders/mysql"
	"github.com/sourcecompare/sourcecompare/loaders/postgres"
	"github.com/sourcecompare/sourcecompare/loaders/sqlserver"
)

// DialectOf returns the dialect that a JDBC or native URL's scheme stands for,
// or false if it is no database's.
func DialectOf(url string) (sqlread.Dialect, bool) {
	switch scheme, _ := dburl.Scheme(url); scheme {
	case "sqlserver":
		return sqlread.SQLServer, true
	case "postgres", "postgresql":
		return sqlread.Postgres, true
	case "mysql", "mariadb":
		return sqlread.MySQL, true
	}
	return "", false
}

// Source returns what the dialect's loader does, with the methods to check it
// and to connect to its server.
func Source(dialect sqlread.Dialect, d loaders.Database) *sqlread.Source {
	switch dialect {
	case sqlread.SQLServer:
		return sqlserver.Source(d).(*sqlread.Source)
	case sqlread.Postgres:
		return postgres.Source(d).(*sqlread.Source)
	case sqlread.MySQL:
		return mysql.Source(d).(*sqlread.Source)
	}
	unknown := func(_, _, _ string) (*sqlread.Endpoint, error) {
		return nil, fmt.Errorf("%q is not a kind of database: choose sqlserver, postgres or mysql", dialect)
	}
	return sqlread.NewSource(dialect, unknown, sqlread.Database(d))
}
