// Package session runs one statement at a time: a query through the binder,
// the optimizer and the operators, or a command against the catalog.
package session

import (
	"cmp"
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical"
	"github.com/gsql/gsql/physical/threshold"
	"github.com/gsql/gsql/sql"
)

// Options configure a session.
type Options struct {
	// Warehouse is ./gsql-warehouse by default, and TempDir the system's.
	Warehouse, TempDir string
	Mounts             []store.Mount
	// Pool is shared with other sessions, and nil for the whole process's. Threads and MemoryLimit,
	// where they are not 0, give the session its own.
	Pool        *Pool
	Threads     int
	MemoryLimit int64
	// Functions is nil for the built-in ones.
	Functions   function.Resolver
	StrictHints bool
	// Measure times the operators of every query, as EXPLAIN ANALYZE does.
	Measure bool
	// DryRun plans each statement without running a query or changing a file.
	DryRun bool
	// Writing, if not nil, is given the part of a write or of a cache's query that moves the rows.
	// Meanwhile another goroutine may use the session.
	Writing func(run func() error) error
	// Filled, if not nil, is told of each query that has filled a cache.
	Filled func(context.Context, *sql.Query, *Statement)
	// PrepareInner, if set, stands in for PrepareTree for each statement of a script and of EXECUTE IMMEDIATE.
	PrepareInner func(context.Context, sql.Statement, expr.Params) (*Statement, error)

	// Tests vary these. The zero values are right for users.
	BatchSize  int
	Thresholds *threshold.Set
	Optimizer  optimizer.Options
}

// defaultBatchSize keeps the columns of a batch within the processor's second cache.
const defaultBatchSize = 4096

// Session has a catalog and settings of its own. One goroutine uses it at a time.
type Session struct {
	options   Options
	catalog   *catalog.Session
	dryRun    *catalog.DryRun // nil unless Options.DryRun is set
	executing int             // the depth of EXECUTE IMMEDIATE
	mayHandle bool            // a handler of a script could take the failure of the statement that runs
	running   atomic.Pointer[physical.Execution]
	affected  atomic.Int64
}

// New returns a session. It touches no file.
func New(o Options) *Session {
	o.Warehouse = cmp.Or(o.Warehouse, "gsql-warehouse")
	o.TempDir = cmp.Or(o.TempDir, os.TempDir())
	o.BatchSize = cmp.Or(o.BatchSize, defaultBatchSize)
	if o.Functions == nil {
		o.Functions = library.Builtins{}
	}
	o.Pool = o.Pool.With(o.Threads, o.MemoryLimit)
	o.Threads = o.Pool.threads.Size()
	o.MemoryLimit = o.Pool.memory.Limit()
	s := &Session{options: o}
	warehouse := catalog.Open(o.Warehouse)
	var metastore catalog.Metastore = warehouse
	if o.DryRun {
		s.dryRun = catalog.NewDryRun(warehouse)
		metastore = s.dryRun
	}
	s.catalog = catalog.NewSession(metastore, o.Threads, o.MemoryLimit, o.Mounts...)
	return s
}

// Close frees the rows of the session's caches.
func (s *Session) Close() { s.catalog.ClearCaches() }

// Catalog returns the session's tables, views and settings.
func (s *Session) Catalog() *catalog.Session { return s.catalog }

// DryRun returns what holds the changes of a session with Options.DryRun.
func (s *Session) DryRun() *catalog.DryRun { return s.dryRun }

// Progress returns how far the running statement is, from 0 to 1. Any goroutine may ask.
func (s *Session) Progress() float64 {
	if plan := s.running.Load(); plan != nil {
		return plan.Progress()
	}
	return 0
}

// TotalRowsAffected is the sum of Statement.Affected over all that have succeeded, those inside scripts too.
func (s *Session) TotalRowsAffected() int64 { return s.affected.Load() }

// watch makes Progress follow a plan while run runs it.
func (s *Session) watch(plan *physical.Execution, run func() error) error {
	s.running.Store(plan)
	defer s.running.Store(nil)
	return run()
}

// unattended runs what needs nothing more of the session.
func (s *Session) unattended(run func() error) error {
	if s.options.Writing != nil {
		return s.options.Writing(run)
	}
	return run()
}

// Dialect returns the one in which a statement would be read now.
func (s *Session) Dialect() sql.Dialect {
	d := sql.DialectOf(s.catalog.Settings().Semantics())
	d.DoubleQuotedNames = s.catalog.Settings().DoubleQuotedNames()
	return d
}

func (s *Session) newEnv(ctx context.Context) *function.Env {
	set := s.catalog.Settings()
	return &function.Env{
		Context: ctx, Semantics: set.Semantics(), Now: time.Now(), ZoneName: set.Get(settings.KeyTimeZone),
		Catalog: s.catalog.Catalog(), Database: s.catalog.Database(),
		ParseType: s.Dialect().ParseType, MemoryLimit: s.options.MemoryLimit,
	}
}

// Config returns the resources and settings that a query would have now.
func (s *Session) Config(measure bool) physical.Config {
	o := s.options
	settings := s.catalog.Settings()
	return physical.Config{
		Threads: o.Pool.threads, Memory: o.Pool.memory, BatchSize: o.BatchSize, TempDir: o.TempDir, Measure: measure || o.Measure,
		Zone: settings.Zone(), BroadcastThreshold: settings.BroadcastThreshold(),
		Adaptive: settings.Adaptive(), Partitions: settings.ShufflePartitions(), LocalPartitions: settings.LeafPartitions(),
		Thresholds: o.Thresholds,
	}
}
