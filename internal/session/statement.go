package session

import (
	"context"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/session/command"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/physical"
	"github.com/gsql/gsql/physical/report"
	"github.com/gsql/gsql/sql"
)

// Warning is something that went otherwise than a statement asked.
type Warning = physical.Warning

// Statement is a query that is planned, or a command that is done.
type Statement struct {
	// Fields are the result's columns. They are nil for a command that prints nothing.
	Fields []types.Field
	// IsPlan is set for EXPLAIN, whose result is one text.
	IsPlan bool
	// IsWrite is set for a statement that stores or changes rows, and Affected counts them.
	IsWrite  bool
	Affected int64
	// Counts is the row that Delta Lake gives for a MERGE, an UPDATE or a DELETE. A front end may show it as the result.
	Counts *command.Rows

	session *Session
	binder  binder.Environment

	query    *Planned        // the statement's own query, or the last that its command ran
	forecast *report.Plan    // that of EXPLAIN SPARK, which has no query
	rows     *vector.Batch   // the result, unless it is the query's
	batches  []*vector.Batch // the result of a script
	isQuery  bool
	warnings []Warning
	reported int // of the query's warnings while running

	filling       *catalog.Cache // the one whose query this is
	hasFilled     bool           // an earlier attempt has filled the caches that it reads
	mustBindAgain bool           // this attempt has
}

func (st *Statement) release(ctx context.Context) { st.binder.Catalog.Release(ctx) }

func (st *Statement) prepare(ctx context.Context, tree sql.Statement) (err error) {
	defer sqlerr.Recover(&err)
	switch tree := tree.(type) {
	case *sql.Query:
		return st.prepareQuery(ctx, tree)
	case *sql.Explain:
		return st.explain(ctx, tree)
	case *sql.Analyze:
		return st.analyze(ctx, tree)
	case *sql.Cache:
		return st.cacheTable(ctx, tree)
	case *sql.Widget:
		return st.setWidget(tree)
	case *sql.DeclareVariables:
		return st.declare(ctx, tree)
	case *sql.SetVariables:
		return st.setVariables(ctx, tree.Names, tree.Query)
	case *sql.Set:
		if err := st.session.checkNoVariable(tree); err != nil {
			return err
		}
	}
	_, isMultiInsert := tree.(*sql.MultiInsert)
	st.IsWrite = isMultiInsert || command.IsWrite(tree)
	rows, err := st.runner().Run(ctx, tree)
	if st.IsWrite {
		st.Counts = rows
	} else if rows != nil {
		st.Fields, st.rows = rows.Fields, rows.Batch
	}
	return err
}

func (st *Statement) prepareQuery(ctx context.Context, tree *sql.Query) error {
	q, err := st.binder.Bind(ctx, tree)
	if err != nil {
		return err
	}
	st.Fields = q.Fields()
	st.isQuery = true
	return st.plan(ctx, q, false)
}

func (st *Statement) runner() *command.Runner {
	execute := func(ctx context.Context, write *binder.Bound) error {
		if err := st.plan(ctx, write, false); err != nil {
			return err
		}
		return st.session.unattended(func() error {
			err := st.session.discard(ctx, st.query)
			st.Affected += st.query.execution.RowsWritten()
			return err
		})
	}
	return &command.Runner{Catalog: st.session.catalog, Binder: st.binder, Execute: execute, DryRun: st.session.dryRun}
}

// Run gives the result to consume, one batch at a time and in order. A batch is
// on loan, and may be dictionary-encoded.
func (st *Statement) Run(ctx context.Context, consume func(*vector.Batch) error) error {
	defer st.release(ctx)
	switch {
	case st.rows != nil && st.rows.Len > 0:
		return consume(st.rows)
	case st.isQuery && !st.session.options.DryRun:
		return st.session.run(ctx, st.query, consume)
	}
	for _, batch := range st.batches {
		if err := consume(batch); err != nil {
			return err
		}
	}
	return nil
}

// Warnings returns those that it has not returned before.
func (st *Statement) Warnings() []Warning {
	warnings := st.warnings
	st.warnings = nil
	if st.query != nil {
		running := st.query.execution.Warnings()
		warnings = append(warnings, running[min(st.reported, len(running)):]...)
		st.reported = len(running)
	}
	return warnings
}

// Query returns the plans of the statement's query, or nil if it has none.
func (st *Statement) Query() *Planned { return st.query }

// Plan returns the physical plan as data, or nil if the statement has no query.
func (st *Statement) Plan() *report.Plan {
	if st.query == nil {
		return st.forecast
	}
	plan := st.query.execution.Report()
	plan.OnSpark = st.query.onSpark
	return plan
}
