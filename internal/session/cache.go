package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/sql"
)

const (
	// Caches keep rows in memory while all that the pool's sessions keep is within one part in cacheShare of its memory.
	cacheShare = 4
	// largestReserve bounds the time spent on copying rows that no query is faster for.
	largestReserve = 256 << 20
)

var errBindAgain = errors.New("caches have been filled since the statement was bound")

// cacheUse keeps caches from the commands that rewrite or measure what a table's folder holds.
func cacheUse(tree sql.Statement) catalog.CacheUse {
	switch tree.(type) {
	case *sql.AddColumns, *sql.Analyze, *sql.Restore, *sql.Optimize:
		return catalog.NoCaches
	}
	return catalog.CachedRows
}

func lacksColumn(err error) bool {
	return sqlerr.UnresolvedColumn.Has(err) || sqlerr.CannotResolveDataFrameColumn.Has(err)
}

// cacheTable runs CACHE TABLE.
func (st *Statement) cacheTable(ctx context.Context, s *sql.Cache) error {
	c := st.session.catalog
	if _, err := st.runner().Run(ctx, s); err != nil || st.session.options.DryRun {
		return err
	}
	cache, err := c.FindCache(ctx, s.Name)
	if err != nil {
		return err
	}
	if cache.TurnOn(); s.Lazy {
		return nil
	}
	if st.query, err = st.fill(ctx, cache, &sql.Table{At: s.At, Name: s.Name}); err == nil {
		return nil
	}
	cache.TurnOff()
	if view, _ := c.FindIfExists(ctx, s.Name); view != nil && s.Query != nil {
		_ = c.Drop(ctx, view) // a temporary view can always be dropped
	}
	return err
}

// fillCaches fills those that a bound query has found empty. If there are any, the statement must start again.
func (st *Statement) fillCaches(ctx context.Context) error {
	misses := slices.DeleteFunc(slices.Clone(st.binder.Catalog.Misses()), func(m catalog.Miss) bool { return m.Cache == st.filling })
	if st.hasFilled || len(misses) == 0 {
		return st.binder.Catalog.CheckCachedFiles(ctx)
	}
	for _, m := range misses {
		if _, err := st.fill(ctx, m.Cache, m.Input); err != nil {
			return err
		}
	}
	st.mustBindAgain = true
	return errBindAgain
}

// fill gives a cache its contents unless it has them, and returns the query that it has run for that, if any.
func (st *Statement) fill(ctx context.Context, cache *catalog.Cache, input sql.Relation) (*Planned, error) {
	if contents, _ := cache.State(); contents != nil {
		return nil, nil
	}
	s := st.session
	at := sql.At{Pos: input.Position()}
	from := &sql.Step{At: at, Kind: sql.StepFilling, Input: input}
	tree := &sql.Query{At: at, Body: &sql.Select{At: at, Items: []sql.Expr{&sql.Star{At: at}}, From: from}}
	var contents *catalog.Contents
	fill := cache.BeginFill()
	defer func() { fill.End(contents) }()
	done, err := s.start(ctx, tree, expr.Params{}, func(filler *Statement) (err error) {
		filler.filling = cache
		if err := filler.prepareQuery(ctx, tree); err != nil {
			return err
		}
		misses := filler.binder.Catalog.Misses()
		if i := slices.IndexFunc(misses, func(m catalog.Miss) bool { return m.Cache == cache }); i >= 0 {
			contents, err = filler.compute(ctx, misses[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	done.release(ctx)
	if s.options.Filled != nil {
		s.options.Filled(ctx, tree, done)
	}
	st.warnings = appendNew(st.warnings, done.Warnings())
	return done.query, nil
}

// compute returns the contents of the cache whose query st is.
// Computed rows spill, since they might come out otherwise a second time. Those of a whole table are on disk already.
func (st *Statement) compute(ctx context.Context, m catalog.Miss) (*catalog.Contents, error) {
	contents := &catalog.Contents{Signature: m.Signature, Uses: m.Uses}
	options := st.session.options
	rows := &cacheRows{table: memory.New(st.Fields), kept: options.Pool.Kept(), limit: options.MemoryLimit / cacheShare}
	plan, estimator := st.query.Optimized, st.query.Estimator
	if m.Scanned == nil {
		rows.disk = spool.NewStore(nil, options.TempDir)
	} else {
		contents.InReserve = m.Scanned.IsLocalParquet()
		size := int64(estimator.Estimate(plan.Root).Rows * estimator.Width(plan.Columns))
		// A version of a Delta table does not change, and the statements that change it need its files.
		if m.Scanned.IsDelta() || size > rows.limit-rows.kept.Load() || contents.InReserve && size > largestReserve {
			return contents, nil
		}
	}
	if err := st.session.unattended(func() error { return st.session.run(ctx, st.query, rows.add) }); err != nil {
		rows.free()
		rows.close()
		if errors.Is(err, errNoRoom) {
			return contents, nil
		}
		return nil, err
	}
	rows.table.SetDistinct(expr.Map(plan.Columns, func(c *expr.Column) float64 { return estimator.ColumnStats(c).Distinct }))
	contents.Rows = &catalog.Relation{Name: []string{cachedName(m.Input, st.Fields)}, Table: rows.table}
	contents.Free, contents.Close = rows.free, rows.close
	return contents, nil
}

// cachedName is what a plan calls the rows of a cache.
func cachedName(input sql.Relation, fields []types.Field) string {
	if table, ok := input.(*sql.Table); ok {
		return strings.ToLower(table.Name[len(table.Name)-1])
	}
	return "cached" + memory.Label(fields)
}
