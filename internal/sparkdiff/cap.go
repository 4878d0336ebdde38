package sparkdiff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/internal/cell"
	"github.com/sourcecompare/sourcecompare/internal/sparkconn"
	"github.com/sourcecompare/sourcecompare/internal/sparktable"
	"github.com/sourcecompare/sourcecompare/source"
)

const (
	// fewRows is the number of unsettled rows that are fetched whatever the cap,
	// so that the report's patterns are drawn from them all.
	fewRows = 10_000
	// leastSample is the number of each column's differences that a pattern is
	// otherwise drawn from.
	leastSample = 1_000
)

const paired = "has_left AND has_right"

// omitted counts the differences that the cluster has decided and that no
// report would list.
type omitted struct {
	pairs, different int64
	only             [2]int64
	// cells and nulls go by compared column.
	cells, nulls []int64
}

// omit narrows rest to the rows that the cluster could not decide, and for each
// section of the report those with the smallest keys and the largest gap. It
// returns nil if it leaves rest as it is.
func (j *join) omit(ctx context.Context, session *sparkconn.Session, rest *unsettled, most int) (*omitted, error) {
	if most == 0 || rest.joined <= max(fewRows, int64(most)) || slices.ContainsFunc(j.key, func(p pair) bool { return p.as == nil }) {
		return nil, nil
	}
	view, err := session.View(ctx, sparkconn.SQL(fmt.Sprintf("SELECT *, %s AS decided FROM %s WHERE settled = 0", j.decided(), rest.view)))
	if err != nil {
		return nil, err
	}
	picked, err := session.Keep(ctx, j.pick(view, max(most, leastSample)))
	if err != nil {
		return nil, err
	}
	wanted := fmt.Sprintf("(NOT decided OR row_id IN (SELECT picked FROM %s))", picked)

	var differs, columns []string
	for _, p := range j.values {
		differs = append(differs, p.differs)
		nullOnOneSide := fmt.Sprintf("isnull(%s) OR isnull(%s)", p.sides[0].value, p.sides[1].value)
		columns = append(columns, sparktable.All(paired, p.differs), sparktable.All(paired, p.differs, nullOnOneSide))
	}
	counts := []string{"count_if(NOT decided)"}
	for _, condition := range slices.Concat([]string{paired, sparktable.All(paired, sparktable.Any(differs...)), "NOT has_right", "NOT has_left"}, columns) {
		counts = append(counts, "count_if(picked IS NULL AND decided AND "+condition+")")
	}
	row, err := session.Row(ctx, fmt.Sprintf("SELECT %s FROM %s LEFT JOIN (SELECT picked FROM %s) ON row_id = picked", strings.Join(counts, ", "), view, picked))
	if err != nil {
		return nil, err
	}
	if j.keyless && row[0].Int > 0 {
		return nil, nil // a row that is undecided may equal any of the others
	}
	o := &omitted{pairs: row[1].Int, different: row[2].Int, only: [2]int64{row[3].Int, row[4].Int}}
	for column := range slices.Chunk(row[5:], 2) {
		o.cells, o.nulls = append(o.cells, column[0].Int), append(o.nulls, column[1].Int)
	}
	rest.view, rest.condition = view, wanted
	for side := range rest.rows {
		rest.rows[side] -= o.pairs + o.only[side]
	}
	return o, nil
}

// decided is the condition that the local engine would count a joined row as the
// cluster does.
func (j *join) decided() string {
	var both []string
	var unsure [2][]string
	for _, p := range j.key {
		both = append(both, p.same)
		for side, r := range p.sides {
			unsure[side] = append(unsure[side], r.unsure)
		}
	}
	for _, p := range j.values {
		both = append(both, sparktable.Any(p.same, p.differs))
	}
	return fmt.Sprintf("NOT repeated AND CASE WHEN %s THEN %s WHEN has_left THEN %s ELSE %s END",
		paired, sparktable.All(both...), sparktable.Not(sparktable.Any(unsure[0]...)), sparktable.Not(sparktable.Any(unsure[1]...)))
}

func (j *join) pick(view string, each int) string {
	sections := []string{"IF(has_right, NULL, -1)", "IF(has_left, NULL, -2)"}
	widest := []string{"min(row_id)"} // an aggregate, even if no column has gaps
	for i, p := range j.values {
		sections = append(sections, fmt.Sprintf("IF(%s, %d, NULL)", sparktable.All(paired, p.differs), i))
		if p.gap != "" {
			widest = append(widest, fmt.Sprintf("max_by(row_id, IF(%s AND %s < double('inf'), %[2]s, NULL))", sparktable.All(paired, p.differs), p.gap))
		}
	}
	order := j.order()
	names := make([]string, len(order))
	for i := range order {
		names[i] = fmt.Sprint("order", i)
		order[i] += " AS " + names[i]
	}
	return fmt.Sprintf(`SELECT row_id AS picked FROM (
  SELECT row_id, row_number() OVER (PARTITION BY section ORDER BY %s) AS place
  FROM (SELECT row_id, %s, explode(array_compact(array(%s))) AS section FROM %s WHERE decided)
) WHERE place <= %d
UNION SELECT explode(array_compact(widest)) FROM (SELECT array(%s) AS widest FROM %[4]s WHERE decided)`,
		strings.Join(names, ", "), strings.Join(order, ", "), strings.Join(sections, ", "), view, each, strings.Join(widest, ", "))
}

// order returns expressions by which rows sort as the local engine sorts their keys.
func (j *join) order() (order []string) {
	for _, p := range j.key {
		value := fmt.Sprintf("IF(has_left, %s, %s)", p.sides[0].value, p.sides[1].value)
		untyped := p.kind == cell.Text
		for side, o := range p.operands {
			untyped = untyped && source.TraitsOf(o.field).Meaning == source.Untyped && p.sides[side].value == o.sql
		}
		if untyped { // digits come first, and as numbers
			order = append(order, fmt.Sprintf("CASE WHEN %s THEN length(%s) WHEN %[2]s IS NOT NULL THEN 255 END", sparktable.Matches(value, `\d{1,254}`), value))
		}
		order = append(order, value)
	}
	return append(order, "row_id")
}

func (o *omitted) addTo(r *diff.Result) {
	r.MatchedRows, r.DifferentRows = r.MatchedRows+o.pairs, r.DifferentRows+o.different
	r.LeftOnly, r.RightOnly = r.LeftOnly+o.only[0], r.RightOnly+o.only[1]
	r.LeftRows, r.RightRows = r.LeftRows+o.pairs+o.only[0], r.RightRows+o.pairs+o.only[1]
	for i := range o.cells {
		c := &r.Columns[i]
		if o.cells[i] > 0 && c.Pattern != "" {
			c.Pattern = fmt.Sprintf("in a sample of %d: %s", c.Differences, c.Pattern)
		}
		c.Differences, c.NullOnOneSide = c.Differences+o.cells[i], c.NullOnOneSide+o.nulls[i]
	}
}
