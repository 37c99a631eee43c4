// Package binder resolves the names and types of a syntax tree into a logical plan.
//
// Inside the package a failure is a panic with an *sqlerr.Error, which Bind returns.
package binder

import (
	"context"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/interrupt"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
	"github.com/gsql/gsql/stats"
)

// Environment is what a statement is bound in.
type Environment struct {
	Catalog   *catalog.Snapshot
	Functions function.Resolver
	Env       *function.Env
	Params    expr.Params
}

// Bound is a query whose names and types are resolved.
type Bound struct {
	*logical.Query
	// Uses are all tables and views that the query reaches.
	Uses []*catalog.Relation
	// Routines are the SQL functions that it calls, and Temporaries describes the temporary functions and the variables that it uses.
	Routines    []*catalog.Routine
	Temporaries []string
	ReadsLocal  bool // one of those variables is a script's
	// Source, from BindInsert, is the query before its values are converted.
	Source *Bound
	// Evolved, from BindInsert and BindChange, has all the columns of a table that is to gain columns or fields.
	Evolved []types.Field
}

type binder struct {
	ctx       context.Context
	catalog   *catalog.Snapshot
	functions function.Resolver
	env       *function.Env
	params    expr.Params
	query     *logical.Query

	uses          []*catalog.Relation
	temporaries   []string
	definedValues []any // of the variables that have been used, and the entries of the SQL functions and registered ones
	readsLocal    bool
	routines      routineState
	views         viewState
	ctes          *cte
	defaults      map[*sql.Name]types.Field      // the column that each DEFAULT of an INSERT would be that of
	subqueries    map[*expr.Column]*logical.Join // by the column that stands for each; the left input is still open
	selected      expr.Set                       // those that a select item reads
	correlated    expr.Set                       // the columns that a subquery reads from outside itself
	constants     expr.Set                       // those that a select list defines by a constant
	folded        map[expr.Expr]*expr.Literal
	inputFiles    map[inputFileKey]*expr.Column
	partitions    map[logical.Node]partitioning
	outerReads    []outerRead
	titles        expr.Printer
	frames        frames
}

func (e Environment) newBinder(ctx context.Context) *binder {
	return &binder{
		ctx: ctx, catalog: e.Catalog, functions: e.Functions, env: e.Env, params: e.Params,
		query:      &logical.Query{Analyzed: map[*expr.Column]stats.Column{}},
		subqueries: map[*expr.Column]*logical.Join{},
		routines:   routineState{byEntry: map[*function.Function]*catalog.Routine{}},
		selected:   expr.Set{},
		correlated: expr.Set{},
		constants:  expr.Set{},
		folded:     map[expr.Expr]*expr.Literal{},
		inputFiles: map[inputFileKey]*expr.Column{},
		titles:     expr.Printer{Zone: e.Env.Zone, Title: true, Spelled: map[expr.Expr]string{}},
	}
}

// Bind returns the plan of a query.
func (e Environment) Bind(ctx context.Context, q *sql.Query) (*Bound, error) {
	return interrupt.Do(ctx, func() (*Bound, error) { return e.newBinder(ctx).bindStatement(q), nil })
}

func (b *binder) bindStatement(q *sql.Query) *Bound {
	result := b.bindQuery(q, nil)
	b.query.Plan = result.plan()
	b.query.Names = result.names()
	return b.bound()
}

func (b *binder) bound() *Bound {
	return &Bound{Query: b.query, Uses: b.uses, Routines: b.routines.used, Temporaries: b.temporaries, ReadsLocal: b.readsLocal}
}

func unsupported(pos sqlerr.Pos, format string, args ...any) *sqlerr.Error {
	return sqlerr.Unsupported(format, args...).At(pos)
}

// check stops binding if err is set.
func check(err error, pos sqlerr.Pos) {
	if err != nil {
		panic(sqlerr.Classed(err, sqlerr.FailedReadFile).At(pos))
	}
}

func count(n int, noun string) string { return units.Count(float64(n), noun) }
