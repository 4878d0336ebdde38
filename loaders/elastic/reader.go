package elastic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sourcecompare/sourcecompare/source"
)

const (
	sampleSize   = 100
	documentPage = 1000
	idPage       = 10000 // the server's default limit
	// unmappedWarnings bounds the warnings about an index whose keys are data.
	unmappedWarnings = 10
)

type reader struct {
	ctx    context.Context
	env    source.Env
	name   string
	client *client

	root    *field
	query   object
	rows    int64
	schema  *arrow.Schema
	columns []column // those that are read
	// whole says that documents are fetched with all their fields.
	whole bool

	// pending holds the queries that have yet to be scrolled through. No
	// document matches two of them.
	pending  []object
	scroll   *scroll
	builder  *array.RecordBuilder
	unmapped []string
	err      error
}

// describe finds the columns, and checks the query.
func (r *reader) describe(x Index) (err error) {
	if r.query, err = parseQuery(x.Query); err != nil {
		return err
	}
	if r.root, err = r.client.mapping(r.ctx); err != nil {
		return err
	}
	if err := r.client.checkFields(r.ctx, r.query, r.root); err != nil {
		return err
	}
	if err := r.chooseColumns(x); err != nil {
		return err
	}
	if err := r.findArrays(x.ArrayFields); err != nil {
		return err
	}
	r.schema, r.pending = schemaOf(r.columns), []object{r.query}
	return nil
}

func (r *reader) chooseColumns(x Index) error {
	names := slices.Clone(x.Fields)
	if r.whole = len(names) == 0; r.whole {
		for _, f := range r.root.ordered {
			names = append(names, f.name)
		}
	}
	if x.IncludeID && !slices.Contains(names, idColumn) {
		names = slices.Insert(names, 0, idColumn)
	}
	for _, name := range names {
		steps, found := r.root.find(name)
		if found && steps[len(steps)-1].aliasOf != "" {
			steps, found = r.root.find(steps[len(steps)-1].aliasOf)
		}
		if !found && name != idColumn {
			return r.root.unknown(name)
		}
		r.columns = append(r.columns, column{name: name, steps: steps})
	}
	return nil
}

// findArrays marks the fields that are declared to hold arrays, or do so in the
// first documents. It counts the documents too.
func (r *reader) findArrays(declared []string) error {
	for _, path := range declared {
		steps, found := r.root.find(path)
		if !found {
			return fmt.Errorf("arrayFields: %w", r.root.unknown(path))
		}
		steps[len(steps)-1].isArray = true
	}
	body := object{"query": r.query, "size": sampleSize, "_source": r.sourceFilter()}
	if r.root.unstored {
		body = object{"query": r.query, "size": 0}
	}
	reply, err := r.client.search(r.ctx, body, nil)
	if err != nil {
		return err
	}
	r.rows = reply.Hits.Total.Value
	d := decoder{root: r.root, unmapped: func(string) {}}
	for _, h := range reply.Hits.Hits {
		_, _ = d.members(r.root, h.Source) // faults are reported if the document is read
		for _, c := range r.columns {
			value, _ := d.value(h, c)
			d.noteArrays(c.leaf(), value)
		}
	}
	return nil
}

func schemaOf(columns []column) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.leaf().arrowField(c.name)
		fields[i].Nullable = len(c.steps) > 0
	}
	return arrow.NewSchema(fields, nil)
}

func (r *reader) Schema() *arrow.Schema { return r.schema }

func (r *reader) EstimateRows() (int64, bool) { return r.rows, true }

func (r *reader) Project(positions []int) error {
	columns := make([]column, len(positions))
	for i, p := range positions {
		columns[i] = r.columns[p]
	}
	r.columns, r.whole = columns, r.whole && len(columns) == len(r.columns)
	return nil
}

// sourceFilter returns the "_source" of a search for the columns: true, false,
// or a list of paths.
func (r *reader) sourceFilter() any {
	if r.whole {
		return true
	}
	var paths []string
	for _, c := range r.columns {
		if len(c.steps) > 0 {
			paths = append(paths, c.leaf().path)
		}
	}
	if len(paths) == 0 {
		return false
	}
	return paths
}

// readsIDs reports whether the only column is an integer that the index can
// give without loading documents.
func (r *reader) readsIDs() bool { return len(r.columns) == 1 && r.columns[0].isIndexedID() }

func (c column) isIndexedID() bool {
	return c.leaf().kind.isSigned() && c.leaf().docValues &&
		!slices.ContainsFunc(c.steps, func(f *field) bool { return f.isArray || f.conflict != "" })
}

func (r *reader) Next() (arrow.RecordBatch, error) {
	if r.err != nil {
		return nil, r.err
	}
	batch, err := r.next()
	if r.err = err; err != nil && !errors.Is(err, io.EOF) {
		r.err = fmt.Errorf("%s: %w", r.name, err)
	}
	return batch, r.err
}

func (r *reader) next() (arrow.RecordBatch, error) {
	if r.builder == nil {
		for _, c := range r.columns {
			if err := c.leaf().prepare(); err != nil {
				return nil, err
			}
		}
		if r.root.unstored && !r.readsIDs() && r.sourceFilter() != false {
			return nil, errors.New("the index does not store its _source, so only _id, or one integer field, can be read")
		}
		r.builder = array.NewRecordBuilder(memory.DefaultAllocator, schemaOf(r.columns))
	}
	for {
		if r.scroll == nil {
			if len(r.pending) == 0 {
				return nil, io.EOF
			}
			r.scroll, r.pending = &scroll{client: r.client, body: r.searchBody(r.pending[0])}, r.pending[1:]
		}
		hits, err := r.scroll.next(r.ctx)
		if err != nil {
			return nil, err
		}
		if len(hits) > 0 {
			return r.batch(hits)
		}
		r.scroll.clear(r.ctx)
		r.scroll = nil
	}
}

func (r *reader) searchBody(query object) object {
	if r.readsIDs() {
		return object{"query": query, "size": idPage, "_source": false, "docvalue_fields": []string{r.columns[0].leaf().path}}
	}
	if r.sourceFilter() == false {
		return object{"query": query, "size": idPage, "_source": false}
	}
	return object{"query": query, "size": documentPage, "_source": r.sourceFilter()}
}

func (r *reader) batch(hits []hit) (arrow.RecordBatch, error) {
	if len(r.columns) == 0 {
		return array.NewRecordBatch(r.builder.Schema(), nil, int64(len(hits))), nil
	}
	d := decoder{root: r.root, unmapped: r.warnUnmapped}
	add := r.addDocument
	if r.readsIDs() {
		add = r.addID
	}
	for _, h := range hits {
		if err := add(d, h); err != nil {
			return nil, fmt.Errorf("document %q: %w", h.ID, err)
		}
	}
	return r.builder.NewRecordBatch(), nil
}

func (r *reader) addID(d decoder, h hit) error {
	f := r.columns[0].leaf()
	return d.addOne(r.builder.Field(0), f, h.Fields[f.path])
}

func (r *reader) addDocument(d decoder, h hit) error {
	if _, err := d.members(r.root, h.Source); err != nil {
		return err
	}
	for i, c := range r.columns {
		value, err := d.value(h, c)
		if err != nil {
			return err
		}
		if err := d.add(r.builder.Field(i), c.leaf(), value); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) warnUnmapped(path string) {
	if len(r.unmapped) < unmappedWarnings && !slices.Contains(r.unmapped, path) {
		r.unmapped = append(r.unmapped, path)
		r.env.Warnf("%s: documents hold %q, which the mapping lacks, so it is not compared", r.name, path)
	}
}

func (r *reader) Close() error {
	if r.scroll != nil {
		r.scroll.clear(r.ctx)
	}
	r.client.close()
	r.err = errors.New("the reader is closed")
	return nil
}
