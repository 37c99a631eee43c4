// Package optimizer rewrites a logical plan into a cheaper one with the same
// rows, estimates sizes, and picks each join's strategy with its reason.
package optimizer

import (
	"context"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
)

// Engine is whose plan the rules make. Spark's is a forecast, which is never run.
type Engine uint8

// The engines.
const (
	GSQL Engine = iota
	Spark
)

// Rule is one rewrite. It replaces the plans of the query and never edits a node.
type Rule struct {
	Name string
	// Only lists the engine that has the rule, unless both do.
	Only []Engine
	// Required rules remove what no operator can run. The rest only save time.
	Required bool
	// ChangesJoins marks a rule that makes a join that Spark would not have, or gives one other inputs.
	ChangesJoins bool
	Apply        func(o *optimizer)
}

var gsql, spark = []Engine{GSQL}, []Engine{Spark}

// Rules are applied once each, in order.
var Rules = []Rule{
	{Name: "UseDeclaredSizes", Required: true, Apply: bottomUp(useDeclaredSize)},
	{Name: "RemoveRepartitions", Only: gsql, Required: true, Apply: bottomUp(removeRepartition)},
	{Name: "ScaleCountedViews", Apply: bottomUp(scaleCounted)},
	{Name: "InlineEveryCTE", Only: spark, Apply: inlineEverySubplan},
	{Name: "AvoidCrossJoins", Only: spark, Apply: eachPlan(avoidCrossJoins)},
	{Name: "CountSetOperations", Only: spark, Apply: bottomUp(countSetOperation)},
	{Name: "FoldConstants", Apply: bottomUp(foldNode)},
	// Filters go down first so that a subquery is run for as few outer rows as possible.
	{Name: "PushFilters", Apply: eachPlan(pushFilters)},
	{Name: "PushSubqueries", Only: spark, Apply: pushSubqueries},
	{Name: "Decorrelate", Required: true, Apply: bottomUp(decorrelate)},
	{Name: "SplitNotIn", Only: gsql, Apply: bottomUp(splitNotIn)},
	{Name: "InlineSubplans", Only: gsql, Apply: inlineSubplans},
	{Name: "InlineEveryCTE", Only: spark, Apply: inlineEverySubplan},
	{Name: "RelaxSingleJoins", Only: spark, Apply: bottomUp(relaxSingleJoin)},
	{Name: "PushFilters", Apply: pushFiltersIntoSubplans},
	{Name: "FoldConstants", Apply: bottomUp(foldNode)},
	{Name: "DropInferredTests", Apply: bottomUp(dropInferred)},
	// No file of a table with declared columns is opened before this.
	{Name: "PlanScans", Required: true, Apply: bottomUp(planScan)},
	{Name: "ExtractFields", Only: gsql, Apply: eachPlan(extractFields)},
	{Name: "RemoveSorts", Apply: eachPlan(removeSorts)},
	{Name: "PushLimits", Apply: bottomUp(pushLimit)},
	{Name: "PruneColumns", Apply: pruneColumns},
	{Name: "PushSemiJoins", Only: spark, Apply: pushSemiJoins},
	{Name: "RemoveRedundantOperators", Only: spark, Apply: removeRedundantOperators},
	{Name: "TransposeWindows", Only: spark, Apply: bottomUp(transposeWindows)},
	{Name: "ReorderJoins", Only: gsql, Apply: eachPlan(reorderJoins)},
	{Name: "AvoidRepeats", Only: gsql, ChangesJoins: true, Apply: avoidRepeats},
	{Name: "AggregateBeforeRollup", Only: gsql, Apply: bottomUp(aggregateBeforeRollup)},
	{Name: "AggregateBeforeJoin", Only: gsql, ChangesJoins: true, Apply: bottomUp(aggregateBeforeJoin)},
	{Name: "JoinWindowTotals", Only: gsql, ChangesJoins: true, Apply: bottomUp(joinWindowTotals)},
	{Name: "SplitDistinct", Only: gsql, Required: true, Apply: bottomUp(splitDistinct)},
	{Name: "PruneColumns", Apply: pruneColumns},
	{Name: "GatherJointCalls", Only: gsql, Apply: eachPlan(gatherJointCalls)},
	{Name: "IsolateSeeded", Only: gsql, Apply: bottomUp(isolateSeeded)},
	{Name: "PruneFields", Only: gsql, Apply: pruneFields},
	// The rules above do not know the nodes that these make.
	{Name: "TopN", Apply: bottomUp(useTopN)},
	{Name: "FetchLate", Only: gsql, Apply: bottomUp(fetchLate)},
	{Name: "WindowGroupLimit", Apply: bottomUp(limitWindowGroups)},
}

// Options say what plan is wanted. The zero value is one to run.
type Options struct {
	For Engine
	// BroadcastThreshold is that of Spark, one of whose rules asks it.
	BroadcastThreshold int64
	// DeclaredSizes plans with the sizes in tables' properties, and opens no file of such a table.
	DeclaredSizes bool
	KeepJoins     bool

	// These serve tests, which check that no rule changes the rows.
	RequiredOnly bool
	AfterRule    func(rule Rule, original, q *logical.Query)
}

func (o Options) includes(rule Rule) bool {
	if rule.Only != nil && !slices.Contains(rule.Only, o.For) {
		return false
	}
	return rule.Required || !o.RequiredOnly && (!rule.ChangesJoins || !o.KeepJoins)
}

type optimizer struct {
	options   Options
	query     *logical.Query
	estimator *Estimator
}

// Optimize returns the rewritten query, and an estimator for its nodes.
func Optimize(ctx context.Context, q *logical.Query, options Options) (optimized *logical.Query, estimator *Estimator, err error) {
	defer sqlerr.Recover(&err)
	o := &optimizer{options: options, query: q.Clone()}
	o.estimator = NewEstimator(ctx, o.query)
	for _, rule := range Rules {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if options.includes(rule) {
			rule.Apply(o)
		}
		if options.AfterRule != nil {
			options.AfterRule(rule, q, o.query)
		}
	}
	return o.query, o.estimator, nil
}

func (o *optimizer) rows(n logical.Node) float64 { return o.estimator.Estimate(n).Rows }

type rewrite func(o *optimizer, n logical.Node) logical.Node

// eachPlan applies a rewrite to the root of every plan, subplans first.
func eachPlan(f rewrite) func(*optimizer) {
	return func(o *optimizer) {
		for _, index := range o.query.Live() {
			root := f(o, o.query.At(index).Root) // f may add subplans, which moves the others
			o.query.At(index).Root = root
		}
	}
}

// bottomUp applies a rewrite to every node, inputs first.
func bottomUp(f rewrite) func(*optimizer) {
	return eachPlan(func(o *optimizer, root logical.Node) logical.Node {
		return logical.BottomUp(root, func(n logical.Node) logical.Node { return f(o, n) })
	})
}

// withInput returns a node that has one input on another.
func withInput(n, input logical.Node) logical.Node {
	return logical.MapInputs(n, func(logical.Node) logical.Node { return input })
}

// split returns the expressions that pass the test, and the others, both in order.
func split(exprs []expr.Expr, test func(expr.Expr) bool) (passed, failed []expr.Expr) {
	for _, e := range exprs {
		if test(e) {
			passed = append(passed, e)
		} else {
			failed = append(failed, e)
		}
	}
	return passed, failed
}

func substituteAll[E expr.Expr](exprs []expr.Expr, replacements map[*expr.Column]E) []expr.Expr {
	return expr.Map(exprs, func(e expr.Expr) expr.Expr { return expr.Substitute(e, replacements) })
}

// pairs maps each of from to the element of to at the same index.
func pairs[E any](from []*expr.Column, to []E) map[*expr.Column]E {
	paired := make(map[*expr.Column]E, len(from))
	for i, c := range from {
		paired[c] = to[i]
	}
	return paired
}
