// Package elastic reads the documents of an Elasticsearch or OpenSearch index
// as a table, typed from the index's mapping.
//
// It is strict where these servers are lenient: a partial result, a pattern
// that matches no index, and a query on a field that is not mapped are errors.
package elastic

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcecompare/sourcecompare/source"
)

// Index says where documents are, and which of them to read.
type Index struct {
	// URL is the server, such as "https://search.example:9200". It may hold a
	// user and password, and the path of a reverse proxy.
	URL string
	// Name is an index, alias, data stream or pattern, or several joined by commas.
	Name string
	// Query filters the documents: a clause of the query DSL, such as
	// {"term": {"status": "open"}}, or a Lucene query string, such as status:open.
	Query string

	// User and Password are for basic authentication.
	User, Password string
	// APIKey is a key as the server encodes it, or its "id:secret".
	APIKey string
	// CAFile names a PEM file of the certificates to trust, in place of the system's.
	CAFile string
	// InsecureSkipVerify accepts any certificate.
	InsecureSkipVerify bool

	// Fields, if not empty, lists the columns. Each is "_id" or the path of a
	// field, such as "customer.id". The default is every top-level field.
	Fields []string
	// IncludeID adds the column "_id" before the others.
	IncludeID bool
	// ArrayFields lists the paths of fields that hold arrays, which a mapping
	// does not tell. Those that do so in the first 100 documents are found anyway.
	ArrayFields []string
}

// Validate reports every fault that can be seen without connecting.
func (x Index) Validate() error {
	_, _, urlErr := parseURL(x.URL)
	_, queryErr := parseQuery(x.Query)
	faults := []error{urlErr, queryErr}
	if strings.TrimSpace(x.Name) == "" {
		faults = append(faults, errors.New("no index is named: give an index, alias or pattern"))
	} else if x.Name == "." || x.Name == ".." || strings.HasPrefix(x.Name, "_") && x.Name != "_all" {
		faults = append(faults, fmt.Errorf("%q can't be the name of an index", x.Name))
	}
	if x.APIKey != "" && x.User+x.Password != "" {
		faults = append(faults, errors.New("both an API key and a user are given: keep one"))
	}
	return errors.Join(faults...)
}

// Source returns the documents of an index as a source. Fields become columns,
// and objects become structs.
//
// When a single integer column is read, as in a comparison of IDs, its values
// are those that were indexed, and the documents themselves stay on the server.
func Source(index Index) source.Source {
	index.Fields, index.ArrayFields = slices.Clone(index.Fields), slices.Clone(index.ArrayFields)
	name := "index " + index.Name
	if base, _, err := parseURL(index.URL); err == nil {
		name += " at " + base
	}
	return &indexSource{name: name, index: func() Index { return index }}
}

type indexSource struct {
	name string
	// A closure keeps the credentials out of Gomega's dumps.
	index func() Index
}

func (s *indexSource) String() string { return s.name }

func (s *indexSource) Open(ctx context.Context, env source.Env) (source.Reader, error) {
	index := s.index()
	if err := index.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	c, err := newClient(index, env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	r := &reader{ctx: ctx, env: env, name: s.name, client: c}
	if err := r.describe(index); err != nil {
		c.close()
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	return r, nil
}
