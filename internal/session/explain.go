package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/session/command"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/report"
	"github.com/gsql/gsql/sql"
)

func (st *Statement) explain(ctx context.Context, e *sql.Explain) error {
	tree, isQuery := e.Statement.(*sql.Query)
	if !isQuery {
		tree = sql.QueryOf(e.Statement)
	}
	var q *binder.Bound
	var err error
	switch {
	case command.IsWrite(e.Statement):
		q, err = st.runner().BindWrite(ctx, e.Statement)
	case tree == nil:
		return sqlerr.Unsupported("EXPLAIN of a command that has no query")
	case e.Mode == sql.ExplainAnalyze && !isQuery:
		return sqlerr.Unsupported("EXPLAIN ANALYZE of a command that does not run its query").Suggest("Analyze the query alone.")
	default:
		q, err = st.binder.Bind(ctx, tree)
	}
	if err != nil {
		return err
	}
	if e.Mode == sql.ExplainSpark && !st.session.options.DryRun {
		return st.explainSpark(ctx, q)
	}
	st.IsPlan = true
	if err := st.plan(ctx, q, e.Mode == sql.ExplainAnalyze); err != nil {
		return err
	}
	if e.Mode == sql.ExplainAnalyze && !st.session.options.DryRun {
		if err := st.session.discard(ctx, st.query); err != nil {
			return err
		}
		st.Affected = st.query.execution.RowsWritten()
	}
	st.showPlan(st.planText(e, tree))
	return nil
}

func (st *Statement) explainSpark(ctx context.Context, q *binder.Bound) error {
	plan, err := st.session.Forecast(ctx, q.Query)
	if err != nil {
		return err
	}
	st.forecast = plan.Report()
	st.showPlan(st.forecast.Text(report.Plain))
	return st.judgeHints(plan.Verdicts())
}

func (st *Statement) showPlan(text string) {
	st.IsPlan = true
	st.Fields = []types.Field{{Name: "plan", Type: types.String}}
	st.rows = &vector.Batch{Columns: []*vector.Vector{vector.Of(types.String, text)}, Len: 1}
}

func (st *Statement) planText(e *sql.Explain, tree *sql.Query) string {
	p := st.query
	printer := expr.Printer{Zone: st.binder.Env.Zone}
	physical := st.Plan()
	if root := physical.Root; e.ShowsResult {
		names := types.FieldNames(p.Analyzed.Fields())
		physical.Root = &report.Operator{
			Name: "Result", Detail: "[" + strings.Join(names, ", ") + "]", Columns: names, Inputs: []*report.Operator{root},
			EstimatedRows: root.EstimatedRows, EstimatedBytes: root.EstimatedBytes, EstimateOrigin: root.EstimateOrigin,
		}
	}
	switch e.Mode {
	case sql.ExplainExtended:
		schema := expr.Map(p.Analyzed.Fields(), func(f types.Field) string { return f.Name + ": " + f.Type.String() })
		return "== Parsed Logical Plan ==\n" + strings.TrimRight(sql.Format(tree), "\n") + "\n\n" +
			"== Analyzed Logical Plan ==\n" + strings.Join(schema, ", ") + "\n" + logicalTree(p.Analyzed, nil, printer) + "\n" +
			"== Optimized Logical Plan ==\n" + logicalTree(p.Optimized, nil, printer) + "\n" + physical.Text(report.Plain)
	case sql.ExplainCost:
		return "== Optimized Logical Plan ==\n" + logicalTree(p.Optimized, p.Estimator, printer) + "\n" + physical.Text(report.Cost)
	case sql.ExplainFormatted:
		return physical.Text(report.Formatted)
	case sql.ExplainAnalyze:
		return physical.Text(report.Analyzed)
	default:
		return physical.Text(report.Plain)
	}
}

// logicalTree draws a query's plan and subplans, with estimates if there is an estimator.
func logicalTree(q *logical.Query, estimator *optimizer.Estimator, printer expr.Printer) string {
	var convert func(n logical.Node) *report.Operator
	convert = func(n logical.Node) *report.Operator {
		op := &report.Operator{Inputs: expr.Map(logical.Inputs(n), convert)}
		op.Name = logical.Name(n)
		op.Detail = logical.Detail(n, printer)
		if estimator != nil {
			estimate := estimator.Estimate(n)
			op.Detail += fmt.Sprintf(", Statistics(sizeInBytes=%s, rowCount=%.0f, %s)",
				units.Bytes(estimate.Rows*estimator.Width(logical.Output(n))), estimate.Rows, estimate.Origin)
			op.Detail += fileBytes(n)
		}
		return op
	}
	roots := []*report.Operator{convert(q.Root)}
	for _, index := range q.Live() {
		if index != logical.Main {
			root := convert(q.Subplans[index].Root)
			roots = append(roots, &report.Operator{Name: fmt.Sprintf("Subplan #%d", index+1), Inputs: []*report.Operator{root}})
		}
	}
	return report.Tree(roots, (*report.Operator).Line)
}

// fileBytes gives a scan the size of all its table's files. Spark's sizeInBytes is that, where gsql's is of the rows in memory.
func fileBytes(n logical.Node) string {
	if scan, ok := n.(*logical.Scan); ok {
		if stored, ok := scan.Table.(source.Stored); ok {
			return fmt.Sprintf(", tableFileBytes=%d", stored.FileBytes(nil))
		}
	}
	return ""
}
