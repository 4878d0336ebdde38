//go:build cgo

package duck

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/sourcecompare/sourcecompare/internal/memlimit"
	"github.com/sourcecompare/sourcecompare/source"
)

// leastMemory is what DuckDB needs to sort or join at all.
const leastMemory = 48 << 20

// An Engine is a private in-memory database, used by one goroutine at a time.
// DuckDB starts no threads for it: all work, callbacks included, happens inside
// the caller's calls, which also keeps rows in their order.
type Engine struct {
	ctx      context.Context
	db       api.Database
	conn     api.Connection
	spillDir string
	// failure is the first error of a callback, which DuckDB would flatten to text.
	failure  error
	cleanups []func()
}

// Open starts an engine under env's memory limit. It spills to a directory of
// its own, made only when needed and removed by Close.
func Open(ctx context.Context, env source.Env) (*Engine, error) {
	dir, limit := env.TempDir, env.MemoryLimit
	if dir == "" {
		dir = os.TempDir()
	}
	if limit <= 0 {
		limit = memlimit.Default() / 2
	}
	e := &Engine{ctx: ctx, spillDir: filepath.Join(dir, "sourcecompare-query-"+rand.Text())}
	var config api.Config
	defer api.DestroyConfig(&config)
	if api.CreateConfig(&config) != api.StateSuccess {
		return nil, errors.New("DuckDB could not be configured")
	}
	for _, setting := range [][2]string{
		{"threads", "1"},
		{"memory_limit", fmt.Sprintf("%dB", max(limit, leastMemory))},
		{"temp_directory", e.spillDir},
		{"autoinstall_known_extensions", "false"},
		{"autoload_known_extensions", "false"},
		{"allow_community_extensions", "false"},
		{"enable_external_access", "false"},
	} {
		if api.SetConfig(config, setting[0], setting[1]) != api.StateSuccess {
			return nil, fmt.Errorf("DuckDB refused the setting %s = %s", setting[0], setting[1])
		}
	}
	var message string
	if api.OpenExt(":memory:", &e.db, config, &message) != api.StateSuccess {
		return nil, fmt.Errorf("DuckDB did not start: %s", message)
	}
	if api.Connect(e.db, &e.conn) != api.StateSuccess {
		return nil, errors.Join(errors.New("DuckDB refused a connection"), e.Close())
	}
	e.interruptOnCancel()
	if err := e.Exec("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET lock_configuration = true"); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) interruptOnCancel() {
	closing, stopped := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(e.ctx, func() {
		defer close(stopped)
		for { // DuckDB forgets an interrupt that comes just before a statement
			api.Interrupt(e.conn)
			select {
			case <-closing:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	e.onClose(func() {
		if close(closing); !stop() {
			<-stopped
		}
	})
}

// onClose registers what must be done before the database closes, last first.
func (e *Engine) onClose(cleanup func()) { e.cleanups = append(e.cleanups, cleanup) }

// Close ends the query, closes the readers of its table and removes its files.
func (e *Engine) Close() error {
	for len(e.cleanups) > 0 {
		last := len(e.cleanups) - 1
		e.cleanups[last]()
		e.cleanups = e.cleanups[:last]
	}
	api.Disconnect(&e.conn)
	api.Close(&e.db)
	if _, err := os.Lstat(e.spillDir); err != nil {
		return nil // it was never made
	}
	return os.RemoveAll(e.spillDir)
}

// Exec runs statements that the program itself wrote.
func (e *Engine) Exec(sql string) error {
	var result api.Result
	defer api.DestroyResult(&result)
	if api.Query(e.conn, sql, &result) != api.StateSuccess {
		return e.explain(api.ResultError(&result))
	}
	return nil
}

// explain returns the cause of a failure that DuckDB reported with message.
func (e *Engine) explain(message string) error {
	if err := e.ctx.Err(); err != nil {
		return err
	}
	if e.failure != nil {
		return e.failure
	}
	message, _, _ = strings.Cut(message, "\n\n") // what follows quotes generated SQL, or advises on settings
	switch {
	case strings.HasPrefix(message, "Out of Memory"):
		message += "; raise the memory limit"
	case strings.HasPrefix(message, "Permission Error"):
		message += "; a query can read its source and nothing else"
	case strings.Contains(message, e.spillDir):
		message += "; the query needs room in a writable temporary directory, or a higher memory limit"
	}
	return errors.New(message)
}

// fail keeps a callback's error, and returns the text to give to DuckDB.
func (e *Engine) fail(err error) string {
	if e.failure == nil {
		e.failure = err
	}
	return "a callback failed"
}

// guarded runs a callback, through whose C caller no panic may pass.
func guarded(callback func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error in a query: %v", r)
		}
	}()
	return callback()
}
