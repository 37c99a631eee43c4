package optimizer

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/logical"
)

// fewestSparedRows is the size from which the repeats of rows are worth avoiding.
const fewestSparedRows = 50_000

// avoidRepeats makes fewer rows where nothing counts how often each comes: under DISTINCT or INTERSECT, say, or in an IN subquery.
func avoidRepeats(o *optimizer) {
	r := &repeatWalker{optimizer: o, used: expr.Set{}, counted: map[int]bool{logical.Main: true}}

	for _, index := range slices.Backward(o.query.Live()) {
		plan := o.query.At(index)
		r.used.AddUsed(expr.List(plan.Columns)...)
		plan.Root = r.walk(plan.Root, r.counted[index])
	}
}

// repeatWalker goes from the top, so it has met every reader of a node before the node.
type repeatWalker struct {
	*optimizer
	used    expr.Set
	counted map[int]bool // by subplan, whether the repeats of its rows matter to a reader
}

func (r *repeatWalker) walk(n logical.Node, counted bool) logical.Node {
	exprs := logical.Exprs(n)
	isVolatile := slices.ContainsFunc(exprs, expr.IsVolatile)
	join, isJoin := n.(*logical.Join)
	mayChange := isJoin && !isVolatile && !isHinted(join)
	if mayChange && !counted {
		join = r.asSemiJoin(join)
		n = join
	}
	r.used.AddUsed(exprs...)
	if mayChange && join.Kind.IsTest() {
		n = r.groupSides(join, counted)
	}
	_, isShared := n.(*logical.Shared)
	for _, index := range logical.SubplansReadBy(n) {
		r.counted[index] = r.counted[index] || counted || !isShared
	}
	position := 0
	return logical.MapInputs(n, func(input logical.Node) logical.Node {
		position++
		return r.walk(input, isVolatile || countsInput(n, position-1, counted))
	})
}

// countsInput reports whether the repeats of a row of one of n's inputs matter, given whether those of n's own rows do.
func countsInput(n logical.Node, position int, counted bool) bool {
	switch n := n.(type) {
	case *logical.Project, *logical.Filter, *logical.Union, *logical.Counted:
		return counted
	case *logical.Aggregate:
		return slices.ContainsFunc(n.Calls, countsRepeats)
	case *logical.Join:
		isTested := n.Kind.IsTest() && logical.Side(position) == logical.Right
		return n.Kind == logical.Single || counted && !isTested
	}
	return true
}

func countsRepeats(m logical.AggregateCall) bool {
	return !m.Distinct && !m.Call.Has(function.DuplicateBlind)
}

// asSemiJoin only tests a side that nothing reads, if rows of both sides have several matches.
func (r *repeatWalker) asSemiJoin(join *logical.Join) *logical.Join {
	const fewestPairsPerRow = 2
	if keys, _ := join.Keys(); join.Kind != logical.Inner || len(keys) == 0 {
		return join
	}
	for kept := range logical.Side(2) {
		own, other := join.Inputs[kept], join.Inputs[kept.Other()]
		if len(r.used.Keep(logical.Output(other))) > 0 {
			continue
		}
		if r.rows(join) >= fewestPairsPerRow*max(r.rows(own), r.rows(other), fewestSparedRows) {
			semi := join.With(own, other, join.Conditions)
			semi.Kind = logical.Semi
			semi.Labels = [2]logical.Label{join.Labels[kept], join.Labels[kept.Other()]}
			return semi
		}
	}
	return join
}

// groupSides has a join that tests for a match meet each row once, where the rows repeat a lot.
func (r *repeatWalker) groupSides(join *logical.Join, counted bool) *logical.Join {
	const fewestRepeats = 16
	grouped := *join
	for side, input := range join.Inputs {
		if countsInput(join, side, counted) || r.rows(input) < fewestSparedRows {
			continue
		}
		distinct := logical.Distinct(input, r.used.Keep(logical.Output(input)))
		canGroup := len(distinct.Keys) > 0 && !slices.ContainsFunc(distinct.Keys, losesByGrouping)
		if canGroup && fewestRepeats*r.rows(distinct) <= r.rows(input) {
			grouped.Inputs[side] = distinct
		}
	}
	return &grouped
}

func isHinted(join *logical.Join) bool {
	return len(join.Labels[logical.Left].Hints) > 0 || len(join.Labels[logical.Right].Hints) > 0
}
