package loaders

import "time"

// A Database says where a table is on a server, and how to read it. The
// packages sqlserver, postgres and mysql make sources of it, which keep its
// password out of every message and dump.
type Database struct {
	// URL is a JDBC URL, or the server's native one, such as postgres://host/db.
	// User and Password, unless they are "", replace those in it.
	URL, User, Password string
	// Table is a table or view, or "(SELECT ...) AS t" in the server's SQL.
	// Where is a condition on it in the server's SQL, or "".
	Table, Where string
	// PartitionColumn is a numeric, date or timestamp column.
	PartitionColumn string
	// Partitions is how many ranges of PartitionColumn to read in parallel.
	// With 0 or 1, one query reads everything.
	Partitions int
	// TimeZone is the zone of columns that have none. The default is UTC.
	TimeZone *time.Location
}
