package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

// checkedSink passes on only rows for which some conditions are true.
type checkedSink struct {
	source.Sink
	row []*expr.Column
	// writes, if not nil, is the last column of a change: only the rows that have it true are checked.
	writes *expr.Column
	checks []check
	zone   *time.Location
}

type check struct {
	condition expr.Expr
	class     *sqlerr.Class
	name      string
}

// constrained puts the constraints of a table before a sink of its rows.
func (r *Runner) constrained(ctx context.Context, sink source.Sink, table *delta.Snapshot, mode delta.Mode) (*checkedSink, error) {
	checked := &checkedSink{Sink: sink, zone: r.Catalog.Settings().Zone()}
	for _, field := range table.Fields() {
		field.NotNull = false // that is checked later
		checked.row = append(checked.row, expr.ColumnOf(field.Plain()))
	}
	if mode == delta.Change {
		checked.writes = expr.NewColumn("writes", types.Boolean)
	}
	for _, constraint := range table.Constraints() {
		written, err := r.parseConstraint(constraint)
		if err != nil {
			return nil, err
		}
		condition, err := r.Binder.BindCondition(ctx, "a CHECK constraint", written, nil, checked.row)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("the CHECK constraint %s (%s)", constraint.Name, constraint.Condition)
		checked.checks = append(checked.checks, check{condition, sqlerr.DeltaViolateConstraintWithValues, name})
	}
	return checked, nil
}

func (r *Runner) parseConstraint(c delta.Constraint) (sql.Expr, error) {
	return sql.DialectOf(r.Binder.Env.Semantics).ParseExpr(&sqlerr.Source{Name: "constraint " + c.Name, Text: c.Condition})
}

// Begin implements source.Sink.
func (s *checkedSink) Begin(ctx context.Context, workers int, memory int64) (source.Transaction, error) {
	inner, err := s.Sink.Begin(ctx, workers, memory)
	if err != nil || len(s.checks) == 0 {
		return inner, err
	}
	layout := eval.LayoutOf(s.row)
	var applies []expr.Expr
	if s.writes != nil {
		layout[s.writes] = len(s.row) + 2
		applies = []expr.Expr{s.writes}
	}
	t := &checkedWrite{Transaction: inner, sink: s, failing: make([][]*eval.Predicate, workers)}
	for worker := range workers {
		for _, c := range s.checks {
			fails := expr.If(c.condition, &expr.Literal{Of: types.Boolean, Value: false}, &expr.Literal{Of: types.Boolean, Value: true})
			t.failing[worker] = append(t.failing[worker], eval.CompilePredicate(layout, append(applies, fails)...))
		}
	}
	return t, nil
}

type checkedWrite struct {
	source.Transaction
	sink    *checkedSink
	failing [][]*eval.Predicate // by worker and check
}

func (t *checkedWrite) Write(worker int, b *vector.Batch) error {
	for i, failing := range t.failing[worker] {
		rows, err := failing.Select(b)
		if len(rows) > 0 {
			return t.sink.violation(t.sink.checks[i], b, int(rows[0]))
		} else if err != nil {
			return err
		}
	}
	return t.Transaction.Write(worker, b)
}

func (s *checkedSink) violation(c check, b *vector.Batch, row int) error {
	used := expr.Set{}
	used.AddUsed(c.condition)
	var values []string
	for i, column := range s.row {
		if !used[column] {
			continue
		}
		text := []byte("NULL")
		if !b.Columns[i].IsNull(row) {
			flat, entry := b.Columns[i].Entry(row)
			text = cast.AppendText(nil, flat, entry, s.zone)
		}
		values = append(values, fmt.Sprintf("%s = %.80s", column.Name, text))
	}
	return c.class.New("A row%s does not meet %s, so nothing was written.", clause(" with %s", strings.Join(values, ", ")), c.name)
}

// failingSink fails on the first row that it gets.
type failingSink struct{ err error }

func (failingSink) Describe() string                                                { return "nothing" }
func (s failingSink) Begin(context.Context, int, int64) (source.Transaction, error) { return s, nil }
func (failingSink) StartPart(int, int) error                                        { return nil }
func (failingSink) Commit(context.Context) (source.Written, error)                  { return source.Written{}, nil }
func (failingSink) Close(context.Context)                                           {}

func (s failingSink) Write(_ int, b *vector.Batch) error {
	if b.Len == 0 {
		return nil
	}
	return s.err
}

// checkStoredRows fails with violation unless a condition is true for every row of a table.
func (r *Runner) checkStoredRows(ctx context.Context, at sql.At, table []string, condition sql.Expr, violation error) error {
	one := &sql.Literal{At: at, Type: types.Int, Value: int32(1)}
	q := selectWhere(at, table, &sql.Case{
		At: at, When: []sql.Expr{condition}, Then: []sql.Expr{&sql.Literal{At: at, Type: types.Boolean, Value: false}},
		Else: &sql.Literal{At: at, Type: types.Boolean, Value: true},
	}, one)
	rows, err := r.Binder.Bind(ctx, q)
	if err != nil {
		return err
	}
	return r.runWrite(ctx, &write{rows: rows, sink: failingSink{violation}})
}
