package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
	"github.com/gsql/gsql/stats"
)

// commonSample is about how many rows the most common values are drawn from.
const commonSample = 20_000

// analyze computes statistics in two passes: one of aggregates, and one that samples the common values.
func (st *Statement) analyze(ctx context.Context, a *sql.Analyze) error {
	// Only whole tables have statistics, so a PARTITION is checked and no more.
	if err := st.runner().CheckPartition(ctx, a.Table, a.Partition); err != nil {
		return err
	}
	bound, err := st.bindAnalyzed(ctx, a)
	if err != nil {
		return err
	}
	table, uses := bound.Query, bound.Uses
	indexes, err := st.analyzedColumns(a, table)
	if err != nil || a.NoScan || st.session.options.DryRun {
		return err
	}
	fingerprint := uses[0].Fingerprint
	if uses[0].View != nil {
		fingerprint = binder.Fingerprint(uses[1:])
	}
	found := &stats.Table{Origin: stats.Analyzed, Columns: make([]stats.Column, len(table.Columns))}
	if earlier := uses[0].Stats; earlier != nil && uses[0].StatsFingerprint == fingerprint {
		copy(found.Columns, earlier.Columns)
	}
	if err := st.measureColumns(ctx, table, indexes, found); err != nil {
		return err
	}
	if err := st.sampleColumns(ctx, table, indexes, found); err != nil {
		return err
	}
	return st.session.catalog.SetStats(ctx, a.Table, found, fingerprint)
}

func (st *Statement) bindAnalyzed(ctx context.Context, a *sql.Analyze) (*binder.Bound, error) {
	all := &sql.Select{At: a.At, Items: []sql.Expr{&sql.Star{At: a.At}}, From: &sql.Table{At: a.At, Name: a.Table}}
	return st.binder.Bind(ctx, &sql.Query{At: a.At, Body: all})
}

// Measured describes a table or a view.
type Measured struct {
	stats.Table
	Fields, Partitions []types.Field
	Bytes              int64 // of the files; 0 for a view
}

// Measure reads a table to count its rows and describe its columns, and stores nothing.
func (s *Session) Measure(ctx context.Context, name []string) (*Measured, error) {
	m := &Measured{}
	a := &sql.Analyze{Table: name, AllColumns: true}
	err := s.inspect(ctx, a, expr.Params{}, func(st *Statement) error {
		bound, err := st.bindAnalyzed(ctx, a)
		if err != nil {
			return err
		}
		m.Fields = bound.Fields()
		m.Columns = make([]stats.Column, len(m.Fields))
		if stored, ok := bound.Uses[0].Table.(source.Stored); ok {
			m.Bytes = stored.FileBytes(nil)
			m.Partitions = expr.Map(stored.PartitionColumns(), func(i int) types.Field { return m.Fields[i] })
		}
		indexes, _ := st.analyzedColumns(a, bound.Query) // only a column that is named can be wrong
		return st.measureColumns(ctx, bound.Query, indexes, &m.Table)
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// analyzedColumns returns the indexes of the columns that a statement asks about.
func (st *Statement) analyzedColumns(a *sql.Analyze, table *logical.Query) (indexes []int, err error) {
	supported := func(t *types.Type) bool { return !t.IsNested() && t.Orderable() && t.Kind != types.KindNull }
	for index, c := range table.Columns {
		if a.AllColumns && supported(c.Of) {
			indexes = append(indexes, index)
		}
	}
	for _, name := range a.Columns {
		index := slices.IndexFunc(table.Names, func(other string) bool { return st.binder.Env.Casing.Equal(name, other) })
		if index < 0 {
			return nil, sqlerr.ColumnNotFound.New("`%s` has no column `%s`.", strings.Join(a.Table, "."), name).SuggestNearest(name, table.Names)
		}
		if t := table.Columns[index].Of; !supported(t) {
			return nil, sqlerr.UnsupportedFeatureAnalyzeUnsupportedColumnType.New("`%s` is %s, which has no statistics.", name, t.SQL())
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}

// runOver runs a plan that is built on a bound query's.
func (st *Statement) runOver(ctx context.Context, base *logical.Query, plan logical.Plan, consume func(*vector.Batch) error) error {
	q := base.Clone()
	q.Plan = plan
	p, err := st.session.lower(ctx, q, false)
	if err != nil {
		return err
	}
	return st.session.run(ctx, p, consume)
}

func (st *Statement) measureColumns(ctx context.Context, table *logical.Query, indexes []int, found *stats.Table) error {
	calls := []*expr.Call{expr.Apply(function.OpCount)}
	for _, index := range indexes {
		c := table.Columns[index]
		var width expr.Expr = expr.Int(c.Of.Width())
		if c.Of.Width() == 0 {
			width = st.builtin("+", st.builtin("octet_length", c), expr.Int(stats.OffsetWidth))
		}
		precision := &expr.Literal{Of: types.Double, Value: 0.01}
		calls = append(calls, expr.Apply(function.OpCount, c), st.builtin("min", c), st.builtin("max", c),
			st.builtin("approx_count_distinct", c, precision), st.builtin("avg", width))
	}
	aggregate := &logical.Aggregate{Input: table.Root}
	for i, call := range calls {
		column := expr.NewColumn(fmt.Sprint("statistic ", i), call.Type())
		aggregate.Calls = append(aggregate.Calls, logical.AggregateCall{Column: column, Call: call})
	}
	return st.runOver(ctx, table, logical.Plan{Root: aggregate, Columns: logical.Defined(aggregate)}, func(b *vector.Batch) error {
		values := expr.Map(b.Columns, func(v *vector.Vector) any { return v.Value(0) })
		found.Rows, _ = stats.Number(values[0])
		for i, index := range indexes {
			own := values[1+5*i:]
			c := stats.Column{}
			present, _ := stats.Number(own[0])
			c.Range = stats.Range{Min: own[1], Max: own[2]}
			c.Nulls = 1 - present/max(found.Rows, 1)
			c.Distinct, _ = stats.Number(own[3])
			c.Width, _ = stats.Number(own[4])
			c.Distinct = max(1, min(c.Distinct, present))
			found.Columns[index] = c
		}
		return nil
	})
}

func (st *Statement) sampleColumns(ctx context.Context, table *logical.Query, indexes []int, found *stats.Table) error {
	if len(indexes) == 0 {
		return nil
	}
	columns := expr.Map(indexes, func(index int) *expr.Column { return table.Columns[index] })
	samples := expr.Map(columns, func(c *expr.Column) *stats.Sample { return stats.NewSample(c.Of) })
	chosen := expr.Apply(function.OpLess, st.builtin("rand"), &expr.Literal{Of: types.Double, Value: commonSample / max(found.Rows, 1)})
	err := st.runOver(ctx, table, logical.Plan{Root: logical.Where(table.Root, chosen), Columns: columns}, func(b *vector.Batch) error {
		for i, sample := range samples {
			sample.Add(b.Columns[i])
		}
		return nil
	})
	for i, index := range indexes {
		found.Columns[index].Common = samples[i].Column(found.Rows).Common
	}
	return err
}

// builtin calls a function on operands that it is known to take.
func (st *Statement) builtin(name string, operands ...expr.Expr) *expr.Call {
	call, err := expr.Builtin(name, st.binder.Env, operands...)
	if err != nil {
		panic(err)
	}
	return call
}
