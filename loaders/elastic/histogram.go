package elastic

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcecompare/sourcecompare/source"
)

// The server's histogram, min and max are computed in doubles, and its
// cardinality is an estimate. Range queries, sorting and terms are exact.
const (
	// idsPerRequest bounds the different IDs that one request can meet, so that
	// every shard can report all its terms, within the default limit on buckets.
	idsPerRequest = 1 << 15
	// rangesPerRequest stays under the default limit on the clauses of a query.
	rangesPerRequest = 256
)

var _ source.Histogrammer = (*reader)(nil)

func (r *reader) idPath(column int) (string, error) {
	if c := r.columns[column]; !c.isIndexedID() {
		return "", fmt.Errorf("field %q is not a signed integer with doc values", c.name)
	}
	return r.columns[column].leaf().path, nil
}

func (r *reader) IDRange(column int) (source.IDRange, error) {
	var extent source.IDRange
	path, err := r.idPath(column)
	if err != nil {
		return extent, err
	}
	for _, end := range []struct {
		order string
		id    *int64
	}{{"asc", &extent.Min}, {"desc", &extent.Max}} {
		reply, err := r.client.search(r.ctx, object{
			"query":           both(r.query, object{"exists": object{"field": path}}),
			"size":            1,
			"sort":            object{path: object{"order": end.order, "unmapped_type": "long"}},
			"_source":         false,
			"docvalue_fields": []string{path},
		}, nil)
		if err != nil || len(reply.Hits.Hits) == 0 {
			return source.IDRange{}, err
		}
		values := reply.Hits.Hits[0].Fields[path]
		if len(values) != 1 {
			return extent, errSeveralIDs
		}
		number, _ := values[0].(json.Number)
		if *end.id, err = number.Int64(); err != nil {
			return extent, err
		}
		extent.Rows = reply.Hits.Total.Value
	}
	return extent, nil
}

var errSeveralIDs = errors.New("a document has several IDs")

// A piece is a range of IDs within one segment.
type piece struct {
	first, last int64
	bin         *source.Bin
}

// Histogram counts every segment, and then looks for repeated IDs in the full ones.
func (r *reader) Histogram(column int, in source.Segments) ([]source.Bin, error) {
	path, err := r.idPath(column)
	if err != nil {
		return nil, err
	}
	bins, whole := make([]source.Bin, len(in.Numbers)), make([]piece, len(in.Numbers))
	for i, number := range in.Numbers {
		first, last := in.Bounds(number)
		bins[i].Segment, whole[i] = number, piece{first, last, &bins[i]}
	}
	for some := range slices.Chunk(whole, rangesPerRequest) {
		if err := r.count(path, some, false); err != nil {
			return nil, err
		}
	}
	var pieces []piece
	var ids int64
	for _, p := range whole {
		size := p.last - p.first + 1
		if p.bin.Rows != size {
			continue
		}
		p.bin.Rows = 0 // counted again, so that both counts are of one moment
		for offset := int64(0); offset < size; offset += idsPerRequest {
			n := min(idsPerRequest, size-offset)
			if ids+n > idsPerRequest || len(pieces) == rangesPerRequest {
				if err := r.count(path, pieces, true); err != nil {
					return nil, err
				}
				pieces, ids = pieces[:0], 0
			}
			pieces, ids = append(pieces, piece{p.first + offset, p.first + offset + (n - 1), p.bin}), ids+n
		}
	}
	if len(pieces) == 0 {
		return bins, nil
	}
	return bins, r.count(path, pieces, true)
}

// count adds the documents of ascending pieces to their bins' Rows, and if asked
// to, their different IDs to Distinct.
func (r *reader) count(path string, pieces []piece, distinct bool) error {
	var filters []object
	var runs [][2]int64
	for i, p := range pieces {
		filters = append(filters, between(path, p.first, p.last))
		if i > 0 && p.first-1 == pieces[i-1].last {
			runs[len(runs)-1][1] = p.last
		} else {
			runs = append(runs, [2]int64{p.first, p.last})
		}
	}
	aggregations := object{
		"pieces": object{"filters": object{"filters": filters}},
		"values": object{"value_count": object{"field": path}},
	}
	if distinct {
		aggregations["repeated"] = object{"terms": object{"field": path, "min_doc_count": 2, "size": idsPerRequest + 1, "shard_size": idsPerRequest + 1}}
	}
	type bucket struct {
		Key  int64
		Docs int64 `json:"doc_count"`
	}
	var found struct {
		Pieces   struct{ Buckets []bucket }
		Values   struct{ Value float64 }
		Repeated *struct {
			Buckets []bucket
			Error   int64 `json:"doc_count_error_upper_bound"`
		}
	}
	reply, err := r.client.search(r.ctx, object{"query": both(r.query, anyOf(inRanges(path, runs))), "size": 0, "aggs": aggregations}, &found)
	switch {
	case err != nil:
		return err
	case int64(found.Values.Value) != reply.Hits.Total.Value:
		return errSeveralIDs
	case len(found.Pieces.Buckets) != len(pieces) || distinct && (found.Repeated == nil || found.Repeated.Error != 0):
		return errors.New("the server's counts are not exact")
	}
	for i, b := range found.Pieces.Buckets {
		if pieces[i].bin.Rows += b.Docs; distinct {
			pieces[i].bin.Distinct += b.Docs
		}
	}
	if !distinct {
		return nil
	}
	for _, b := range found.Repeated.Buckets {
		i := slices.IndexFunc(pieces, func(p piece) bool { return p.first <= b.Key && b.Key <= p.last })
		if i < 0 {
			return errSeveralIDs
		}
		pieces[i].bin.Distinct -= b.Docs - 1
	}
	return nil
}

func (r *reader) KeepIDs(column int, keep source.Segments) {
	path := r.columns[column].leaf().path
	r.pending = []object{both(r.query, object{"bool": object{"must_not": between(path, keep.First, keep.Last)}})}
	for ranges := range slices.Chunk(keep.Ranges(), rangesPerRequest) {
		r.pending = append(r.pending, both(r.query, anyOf(inRanges(path, ranges))))
	}
}

func between(path string, first, last int64) object {
	return object{"range": object{path: object{"gte": first, "lte": last}}}
}

func inRanges(path string, ranges [][2]int64) []object {
	clauses := make([]object, len(ranges))
	for i, r := range ranges {
		clauses[i] = between(path, r[0], r[1])
	}
	return clauses
}

func anyOf(clauses []object) object {
	return object{"bool": object{"should": clauses, "minimum_should_match": 1}}
}
