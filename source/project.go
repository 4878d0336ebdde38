package source

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// A Projector is a [Reader] that can leave columns unread.
type Projector interface {
	// Project is called at most once, before the first Next, with ascending
	// positions in Schema. Batches then hold just those columns, while Schema
	// stays as it was. With no positions, batches still count their rows.
	Project(columns []int) error
}

// Select returns a reader of the given columns of r, which are ascending
// positions in its schema. It uses [Projector] where r has it. Closing the
// result closes r.
func Select(r Reader, columns []int) (Reader, error) {
	all := r.Schema()
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		if c < 0 || c >= all.NumFields() || i > 0 && c <= columns[i-1] {
			return nil, fmt.Errorf("columns %v are not ascending positions among %d columns", columns, all.NumFields())
		}
		fields[i] = all.Field(c)
	}
	if len(columns) == all.NumFields() {
		return r, nil
	}
	s := &selection{Reader: r, schema: arrow.NewSchema(fields, nil), columns: columns, width: all.NumFields()}
	if p, ok := r.(Projector); ok {
		if err := p.Project(columns); err != nil {
			return nil, err
		}
		s.projected = true
	}
	return s, nil
}

type selection struct {
	Reader
	schema    *arrow.Schema
	columns   []int
	width     int
	projected bool
}

func (s *selection) Schema() *arrow.Schema { return s.schema }

func (s *selection) Next() (arrow.RecordBatch, error) {
	batch, err := s.Reader.Next()
	if err != nil || s.projected {
		return batch, err
	}
	defer batch.Release()
	if int(batch.NumCols()) != s.width {
		return nil, fmt.Errorf("a batch has %d columns, but the schema has %d", batch.NumCols(), s.width)
	}
	fields := make([]arrow.Field, len(s.columns))
	arrays := make([]arrow.Array, len(s.columns))
	for i, c := range s.columns {
		fields[i], arrays[i] = batch.Schema().Field(c), batch.Column(c)
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, batch.NumRows()), nil
}
