// Package gsql runs Spark SQL on local files and returns Arrow record batches.
//
// Open a [Session], define views and tables with [Session.Exec], and read the answer
// to [Session.Query] from its [Result]. Package sqldriver is a database/sql driver.
package gsql

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/sql"
)

var (
	// ErrBusy is returned while another statement of the session runs or its Result is open.
	ErrBusy = errors.New("gsql: the session is running another statement; close its result or open a second session")
	// ErrClosed is returned by a session that has been closed.
	ErrClosed = errors.New("gsql: the session is closed")
)

// Options configure a session. The zero value has the defaults of the command line.
type Options struct {
	// Warehouse is where tables live. The default is ./gsql-warehouse, made by the first CREATE TABLE.
	Warehouse string
	// TempDir is where operators spill. The default is the system's.
	TempDir string
	// Mounts has, by a prefix such as s3://bucket/raw, dbfs:/mnt or /mnt, the local folder in which
	// the paths under it are read and written. The longest prefix wins.
	Mounts map[string]string
	// Pool is the threads and memory that the session shares with others. By default all sessions
	// of a process share one, with a thread for each core and DefaultMemoryLimit.
	Pool *Pool
	// Threads, if not 0, gives the session that many threads of its own.
	Threads int
	// MemoryLimit, if not 0, gives the session that many bytes of its own, above which its operators spill.
	MemoryLimit int64
	// Conf holds settings, as SET would make them.
	Conf map[string]string
	// StrictHints makes a hint that is not applied an error.
	StrictHints bool
	// Measure times every operator, for Result.Plan.
	Measure bool
}

func (o Options) session() (session.Options, error) {
	if o.Threads < 0 || o.MemoryLimit < 0 {
		return session.Options{}, fmt.Errorf("gsql: Threads (%d) and MemoryLimit (%d) must not be negative", o.Threads, o.MemoryLimit)
	}
	mounts, err := store.NewMounts(o.Mounts)
	if err != nil {
		return session.Options{}, fmt.Errorf("gsql: Mounts: %w", err)
	}
	return session.Options{
		Mounts:      mounts,
		Warehouse:   o.Warehouse,
		TempDir:     o.TempDir,
		Threads:     o.Threads,
		Pool:        o.Pool,
		MemoryLimit: o.MemoryLimit,
		StrictHints: o.StrictHints,
		Measure:     o.Measure,
	}, nil
}

// DefaultMemoryLimit returns 60% of the least memory that the machine, the container and ulimit allow.
func DefaultMemoryLimit() int64 { return machine.DefaultMemoryLimit() }

// Pool is threads and memory for several sessions to share.
type Pool = session.Pool

// NewPool returns a pool of that many threads and bytes. Where a figure is 0, it shares the process's.
func NewPool(threads int, memoryLimit int64) *Pool { return (*Pool)(nil).With(threads, memoryLimit) }

// Session holds settings and temporary views, and runs one statement at a time.
// Its methods may be called from any goroutine. Sessions run side by side, and may share a warehouse.
type Session struct {
	engine *session.Session

	closing  context.Context // ends when Close is called
	close    context.CancelFunc
	mu       sync.Mutex
	busy     bool
	finished sync.WaitGroup
}

// Open returns a new session. Close it when done.
func Open(o Options) (*Session, error) {
	options, err := o.session()
	if err != nil {
		return nil, err
	}
	s := &Session{engine: session.New(options)}
	s.closing, s.close = context.WithCancel(context.Background())
	if err := s.engine.Catalog().Settings().SetAll(o.Conf); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close cancels the running statement, if any, and frees what the session holds.
func (s *Session) Close() error {
	s.mu.Lock()
	s.close()
	s.mu.Unlock()
	s.finished.Wait()
	s.engine.Close()
	return nil
}

// begin claims the session until end is called. The context also ends when the session closes.
func (s *Session) begin(ctx context.Context) (_ context.Context, cancel, end func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closing.Err() != nil:
		return nil, nil, nil, ErrClosed
	case s.busy:
		return nil, nil, nil, ErrBusy
	case ctx.Err() != nil:
		return nil, nil, nil, ctx.Err()
	}
	s.busy = true
	s.finished.Add(1)
	ctx, cancel = context.WithCancel(ctx)
	detach := context.AfterFunc(s.closing, cancel)
	return ctx, cancel, func() {
		detach()
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.busy = false
		s.finished.Done()
	}, nil
}

// Query starts one statement. A command such as CREATE or INSERT has finished when Query
// returns; a query runs as its Result is read. Cancelling ctx stops either.
//
// Each of args is a value for the next ? or, if made by Named, for a :name.
func (s *Session) Query(ctx context.Context, statement string, args ...any) (*Result, error) {
	return s.QuerySource(ctx, &Source{Text: statement}, args...)
}

// QuerySource is Query for a statement from Split, whose errors then name their position in the script.
func (s *Session) QuerySource(ctx context.Context, src *Source, args ...any) (*Result, error) {
	params, err := parameters(args)
	if err != nil {
		return nil, err
	}
	ctx, cancel, end, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	statement, err := s.engine.Prepare(ctx, src, params)
	if err != nil {
		end()
		return nil, err
	}
	return newResult(ctx, statement, s.engine.Catalog().Settings().Zone(), cancel, end), nil
}

// Exec runs the statements of a script and discards their rows. Plain args fill each ? of the
// whole script in turn. It stops at the first error, and returns the warnings up to there.
func (s *Session) Exec(ctx context.Context, script string, args ...any) ([]Warning, error) {
	var warnings []Warning
	for src := range Split("", script) {
		result, err := s.QuerySource(ctx, src, args...)
		if err != nil {
			return warnings, err
		}
		err = result.lend(discard)
		warnings = append(warnings, result.Warnings()...)
		if err != nil {
			return warnings, err
		}
		args = unusedArguments(args, src)
	}
	return warnings, nil
}

// Progress returns how much of the running statement is done, from 0 to 1.
func (s *Session) Progress() float64 { return s.engine.Progress() }

// TotalRowsAffected returns how many rows the session's writes have inserted, updated or deleted since it was opened.
func (s *Session) TotalRowsAffected() int64 { return s.engine.TotalRowsAffected() }

// Setting returns the value of a setting, or its default. Unlike the statement SET, it does not hide a secret.
func (s *Session) Setting(key string) (value string, ok bool) {
	return s.engine.Catalog().Settings().Lookup(key)
}

// Split yields the statements of a script. The name is the file's, for errors.
func Split(name, script string) iter.Seq[*Source] { return sql.Split(name, script) }

type (
	// Error is the failure of a statement, with Spark's Class and SQLState, a Message, a Suggestion and a Pos. Find it with errors.As.
	Error = sqlerr.Error
	// Source is the text of a statement and where it came from.
	Source = sqlerr.Source
	// Pos is a position in a Source. Its LineColumn method gives the position in the script.
	Pos = sqlerr.Pos
	// Warning is a Message and its Pos, such as for a hint that was not applied.
	Warning = session.Warning
)
