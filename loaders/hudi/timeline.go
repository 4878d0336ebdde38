package hudi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"
)

// instantName matches the time, the action and the state in a timeline file's
// name. A commit's inflight file names no action.
var instantName = regexp.MustCompile(`^(\d+)(?:_\d+)?(?:\.(commit|deltacommit|replacecommit|clustering|compaction|logcompaction|savepoint))?(\.requested|\.inflight)?$`)

// A group is a file group: the versions of one set of rows.
type group struct{ partition, id string }

// A timeline is what the active instants say of the table. Times are compared
// as text, since older ones have fewer digits.
type timeline struct {
	// completed says of each finished commit whether it lists its files.
	completed map[string]bool
	pending   map[string]bool
	// horizon is the time before which commits are archived.
	horizon string

	// latest is the path of each group's newest file, by its commit's word.
	latest   map[group]string
	replaced map[group]bool
	// schema is the last Avro schema written. With byID, Hudi finds columns by
	// number, so that they can be renamed.
	schema string
	byID   bool
}

// commit is what is read of a completed commit, from JSON or Avro.
type commit struct {
	Writes *map[string][]struct {
		ID   *string `json:"fileId" avro:"fileId"`
		Path *string `json:"path" avro:"path"`
	} `json:"partitionToWriteStats" avro:"partitionToWriteStats"`
	Replaced *map[string][]string `json:"partitionToReplaceFileIds" avro:"partitionToReplaceFileIds"`
	Extra    *map[string]string   `json:"extraMetadata" avro:"extraMetadata"`
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func readTimeline(ctx context.Context, dir string) (*timeline, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	t := &timeline{completed: map[string]bool{}, pending: map[string]bool{}, latest: map[group]string{}, replaced: map[group]bool{}}
	type instant struct{ time, action, file string }
	var commits []instant
	savepoints := map[string]bool{}
	for _, entry := range entries {
		switch m := instantName.FindStringSubmatch(entry.Name()); {
		case m == nil, m[2]+m[3] == "":
		case m[2] == "savepoint":
			savepoints[m[1]] = true
		case m[3] != "":
			t.pending[m[1]] = true
		default:
			commits = append(commits, instant{m[1], m[2], filepath.Join(dir, entry.Name())})
		}
	}
	slices.SortFunc(commits, func(a, b instant) int { return cmp.Compare(a.time, b.time) })
	for _, c := range commits {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		meta, err := readCommit(c.file, c.action)
		if err != nil {
			return nil, fmt.Errorf("the commit %s can't be read: %w", c.file, err)
		}
		t.apply(c.time, meta)
		// Archiving may pass over a savepoint, and leave it alone in the past.
		if t.horizon == "" && (!savepoints[c.time] || c == commits[len(commits)-1]) {
			t.horizon = c.time
		}
	}
	return t, nil
}

func (t *timeline) apply(time string, c *commit) {
	delete(t.pending, time)
	t.completed[time] = c.Writes != nil
	for partition, writes := range orZero(c.Writes) {
		for _, w := range writes {
			if w.Path != nil {
				t.latest[group{partition, orZero(w.ID)}] = path.Base(*w.Path)
			}
		}
	}
	for partition, ids := range orZero(c.Replaced) {
		for _, id := range ids {
			t.replaced[group{partition, id}] = true
		}
	}
	extra := orZero(c.Extra)
	if schema := extra["schema"]; schema != "" && schema != `"null"` {
		t.schema = schema
	}
	t.byID = t.byID || extra["latest_schema"] != ""
}

// committed reports whether the files written at a time are part of the table.
func (t *timeline) committed(time string) bool {
	_, active := t.completed[time]
	return active || time < t.horizon && !t.pending[time]
}

func readCommit(file, action string) (_ *commit, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it is corrupt (%v)", p)
		}
	}()
	data, err := os.ReadFile(file)
	c := new(commit)
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0 && action != "replacecommit": // Hudi allows a commit without metadata
		return c, nil
	case !bytes.HasPrefix(data, []byte("Obj\x01")):
		return c, json.Unmarshal(data, c)
	}
	// No count in a sound file exceeds its length, unless it is compressed.
	most := max(len(data), 1<<20)
	limits := avro.Config{MaxByteSliceSize: most, MaxSliceAllocSize: most}.Freeze()
	decoder, err := ocf.NewDecoder(bytes.NewReader(data), ocf.WithDecoderConfig(limits), ocf.WithDecoderSchemaCache(new(avro.SchemaCache)))
	if err != nil {
		return nil, err
	}
	if !decoder.HasNext() {
		return nil, cmp.Or(decoder.Error(), errors.New("it is cut off"))
	}
	return c, cmp.Or(decoder.Decode(c), decoder.Error())
}
