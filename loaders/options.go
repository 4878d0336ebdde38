// Package loaders holds the light sources: CSV, Parquet and JSON files, Go
// values, and any *sql.DB. It needs no cgo and links no database driver.
//
// A loader never fails when it is called: a bad path or option is the error of
// the comparison that opens it.
package loaders

import (
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// An Option says how to read a file.
type Option func(*settings)

type settings struct {
	schema  *arrow.Schema
	zone    *time.Location
	options map[string]string // by lower-case name
}

func newSettings(opts []Option) settings {
	s := settings{options: map[string]string{}}
	for _, opt := range opts {
		if opt != nil {
			opt(&s)
		}
	}
	return s
}

// Schema gives the columns of a CSV or JSON file their names and types. For
// CSV it lists every column, in order; a field of Arrow's null type stays
// untyped. It never casts a file that has types of its own.
func Schema(schema *arrow.Schema) Option {
	return func(s *settings) { s.schema = schema }
}

// TimeZone is the zone of the file's zoneless timestamps. The default is UTC.
func TimeZone(zone *time.Location) Option {
	return func(s *settings) { s.zone = zone }
}

// With sets one of Spark's reader options, such as "sep", "nullValue" or
// "dateFormat". Names may be in any case.
func With(name, value string) Option {
	return func(s *settings) { s.options[strings.ToLower(name)] = value }
}
