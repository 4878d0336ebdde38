package hudi

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcecompare/sourcecompare/internal/files"
)

var (
	// baseName matches a base file's group, its commit's time and its format.
	baseName = regexp.MustCompile(`^(.+)_[^_]+_(\d+)\.(parquet|orc|hfile|lance)$`)
	logName  = regexp.MustCompile(`^\..+_\d+\.log\.\d+(_[\d-]+)?$`)
)

// A version is a base file.
type version struct{ path, time string }

type walker struct {
	ctx   context.Context
	root  string
	props *properties
	line  *timeline
	// newest holds each group's committed files of the greatest time. Several
	// are left by a task that ran twice.
	newest map[group][]version
}

// snapshot lists the base files that hold the table's current rows.
func snapshot(ctx context.Context, dir string, props *properties, line *timeline) ([]files.File, error) {
	w := &walker{ctx: ctx, root: dir, props: props, line: line, newest: map[group][]version{}}
	if err := w.walk(""); err != nil {
		return nil, err
	}
	for g := range line.latest {
		if w.newest[g] == nil {
			w.newest[g] = nil // so that its absence is noticed
		}
	}
	var parts []files.File
	byPath := func(a, b group) int { return strings.Compare(a.partition+"/"+a.id, b.partition+"/"+b.id) }
	for _, g := range slices.SortedFunc(maps.Keys(w.newest), byPath) {
		if line.replaced[g] {
			continue
		}
		file, err := w.choose(g)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		folders, err := props.folders(g.partition)
		if err != nil {
			return nil, err
		}
		parts = append(parts, files.File{Path: file, Size: info.Size(), Partition: folders})
	}
	return parts, nil
}

// choose returns a group's current file. Where a commit names one, no other will
// do: an older version in its place would be a stale read.
func (w *walker) choose(g group) (string, error) {
	found, name := w.newest[g], w.line.latest[g]
	named := filepath.Join(w.root, filepath.FromSlash(g.partition), name)
	switch at := slices.IndexFunc(found, func(v version) bool { return v.path == named }); {
	case at >= 0:
		return found[at].path, nil
	case logName.MatchString(name):
		return "", errLogFile(named)
	case name != "" && (found == nil || found[0].time <= timeOf(name)):
		return "", fmt.Errorf("%s, which a commit names as current, is missing: %w", named, fs.ErrNotExist)
	case len(found) > 1:
		return "", fmt.Errorf("%s and %s are the same version of one file group, and no active commit says which counts", found[0].path, found[1].path)
	}
	return found[0].path, nil
}

func timeOf(name string) string {
	return strings.TrimSuffix(name[strings.LastIndexByte(name, '_')+1:], path.Ext(name))
}

func errLogFile(file string) error {
	return fmt.Errorf("it is a merge-on-read table with log files, such as %s, and its base files alone would be stale: %s", file, useSpark)
}

func (w *walker) walk(partition string) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	dir := filepath.Join(w.root, filepath.FromSlash(partition))
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if partition != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == metaFolder }) {
		return nil // another table
	}
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		isDir := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(file)
			if err != nil {
				return err
			}
			isDir = info.IsDir()
		}
		switch {
		case name == metaFolder:
		case isDir:
			err = w.walk(path.Join(partition, name))
		case logName.MatchString(name) && w.props.mergeOnRead:
			err = errLogFile(file)
		case !strings.HasPrefix(name, "."):
			err = w.add(partition, name, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) add(partition, name, file string) error {
	m := baseName.FindStringSubmatch(name)
	if m == nil {
		if strings.HasSuffix(name, ".parquet") {
			return fmt.Errorf("%s is not named like a base file, so only Hudi can tell whether it counts: move it away, or %s", file, useSpark)
		}
		return nil
	}
	g, time := group{partition, m[1]}, m[2]
	switch newest := w.newest[g]; {
	case len(w.line.completed)+len(w.line.pending) == 0:
		return fmt.Errorf("its timeline is empty, but it has data files such as %s: the timeline was lost, or not copied", file)
	case !w.line.committed(time), w.line.replaced[g], newest != nil && time < newest[0].time:
		return nil
	case w.line.completed[time] && (w.line.latest[g] == "" || timeOf(w.line.latest[g]) < time):
		return nil // a failed task wrote it, and the commit left it out
	case m[3] != "parquet":
		return fmt.Errorf("%s is not a Parquet file: %s", file, useSpark)
	case newest != nil && time > newest[0].time:
		w.newest[g] = nil
	}
	w.newest[g] = append(w.newest[g], version{file, time})
	return nil
}
