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
	var read expr.Set // of the inputs' columns, before those that only the nodes below use are added
	if mayChange && join.Kind.IsTest() {
		read = expr.SetOf(r.used.Keep(append(logical.Output(join.Inputs[logical.Left]), logical.Output(join.Inputs[logical.Right])...)))
	}
	for _, index := range logical.SubplansReadBy(n) {
		r.counted[index] = r.counted[index] || counted || !isShared(n)
	}
	position := 0
	walked := logical.MapInputs(n, func(input logical.Node) logical.Node {
		position++
		return r.walk(input, isVolatile || countsInput(n, position-1, counted))
	})
	if len(read) == 0 {
		return walked
	}
	return r.groupSides(walked.(*logical.Join), read, counted) // last, as the inputs may have lost their repeats by now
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
func (r *repeatWalker) groupSides(join *logical.Join, read expr.Set, counted bool) *logical.Join {
	const fewestRepeats = 16
	grouped := *join
	for side, input := range join.Inputs {
		if countsInput(join, side, counted) || r.rows(input) < fewestSparedRows || r.isBetterFiltered(join, logical.Side(side)) {
			continue
		}
		distinct := logical.Distinct(input, read.Keep(logical.Output(input)))
		canGroup := len(distinct.Keys) > 0 && !slices.ContainsFunc(distinct.Keys, losesByGrouping)
		if canGroup && fewestRepeats*r.rows(distinct) <= r.rows(input) {
			grouped.Inputs[side] = distinct
		}
	}
	return &grouped
}

// isBetterFiltered holds if the other side is so much smaller that it is built, and its filter spares most of this side's scans.
// Once grouped, this side might seem the smaller one, and be read in full.
func (r *repeatWalker) isBetterFiltered(join *logical.Join, side logical.Side) bool {
	const fewestTimesLarger = 64
	input := join.Inputs[side]
	isAlwaysBuilt := join.NullAware && side == logical.Right
	return !isAlwaysBuilt && !logical.Any(input, isShared) && r.rows(input) >= fewestTimesLarger*r.rows(join.Inputs[side.Other()])
}

func isShared(n logical.Node) bool {
	_, ok := n.(*logical.Shared)
	return ok
}

func isHinted(join *logical.Join) bool {
	return len(join.Labels[logical.Left].Hints) > 0 || len(join.Labels[logical.Right].Hints) > 0
}
