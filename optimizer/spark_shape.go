package optimizer

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
)

// mostCopiedNodes bounds a plan in which CTEs that each read the one before twice are written out.
const mostCopiedNodes = 50_000

// inlineEverySubplan gives each reader of a CTE its own copy, as Spark does.
func inlineEverySubplan(o *optimizer) {
	copied := 0
	bottomUp(func(_ *optimizer, n logical.Node) logical.Node {
		shared, ok := n.(*logical.Shared)
		if !ok {
			return n
		}
		subplan := o.query.Subplans[shared.Subplan]
		logical.Walk(subplan.Root, func(logical.Node) { copied++ })
		if copied > mostCopiedNodes {
			panic(sqlerr.FailedToParseTooComplex.New(
				"Spark copies a CTE for each use, which here makes more than the %d operators that a forecast takes.", mostCopiedNodes))
		}
		return inline(shared, subplan)
	})(o)
}

// countSetOperation gives INTERSECT ALL and EXCEPT ALL the shape that they have in Spark, which counts the rows of a union.
func countSetOperation(_ *optimizer, n logical.Node) logical.Node {
	j, ok := n.(*logical.Join)
	if !ok || !j.All {
		return n
	}
	keys, _ := j.Keys()
	keys = keys[:len(keys)-1]
	union := &logical.Union{}
	for side, input := range j.Inputs {
		columns := expr.Map(keys, func(key logical.JoinKey) *expr.Column { return key.Sides[side].(*expr.Column) })
		branch := logical.Plan{Root: input.(*logical.Window).Input, Columns: columns}
		union.Branches = append(union.Branches, logical.Copy(branch, map[*expr.Column]*expr.Column{}))
		if logical.Side(side) == logical.Left {
			union.Columns = columns
		}
	}
	count := logical.AggregateCall{Column: expr.NewColumn("copies", types.BigInt), Call: expr.Apply(function.OpCount)}
	grouped := &logical.Aggregate{Input: union, Keys: logical.Unique(union.Columns), Calls: []logical.AggregateCall{count}}
	return logical.Where(grouped, expr.Apply(function.OpGreater, count.Column, expr.BigInt(0)))
}

// removeRedundantOperators drops what Spark can tell is needless.
func removeRedundantOperators(o *optimizer) {
	eachPlan(func(_ *optimizer, root logical.Node) logical.Node { return logical.BottomUp(root, withoutRedundancy) })(o)
	pruneColumns(o)
	sizes := NewSparkSizes(o.query, o.estimator)
	var visit func(n logical.Node) logical.Node
	visit = func(n logical.Node) logical.Node {
		if j, ok := n.(*logical.Join); ok {
			if padded, ok := paddedSide(j); ok && !sizes.Side(j, padded).IsRead && IsUniqueInKeys(j, padded) {
				return visit(j.Inputs[padded.Other()])
			}
		}
		return logical.MapInputs(n, visit)
	}
	eachPlan(func(_ *optimizer, root logical.Node) logical.Node { return visit(root) })(o)
}

// paddedSide returns the optional side of a left or right join.
func paddedSide(j *logical.Join) (side logical.Side, ok bool) {
	if j.Kind == logical.RightOuter {
		return logical.Left, true
	}
	return logical.Right, j.Kind == logical.LeftOuter
}

func withoutRedundancy(n logical.Node) logical.Node {
	if empty := propagateEmpty(n); empty != nil {
		return empty
	}
	switch n := n.(type) {
	case *logical.Limit:
		if n.Offset == 0 && maxRows(n.Input) <= float64(n.Count) {
			return n.Input
		}
	case *logical.Aggregate:
		if len(n.Calls) == 0 && len(n.Keys) > 0 && isUniqueIn(n.Input, expr.SetOf(n.Keys)) {
			return n.Input
		}
		if !slices.ContainsFunc(n.Calls, countsRepeats) {
			return withInput(n, withDuplicates(n.Input, expr.Used(logical.Exprs(n)...)))
		}
	}
	return n
}

// withDuplicates returns n for a reader of some columns that does not care how often a row comes.
func withDuplicates(n logical.Node, read expr.Set) logical.Node {
	switch n := n.(type) {
	case *logical.Project:
		read.AddUsed(logical.Exprs(n)...)
		return withInput(n, withDuplicates(n.Input, read))
	case *logical.Aggregate:
		if len(n.Keys) > 0 && len(read.Keep(logical.Defined(n))) == 0 {
			return n.Input
		}
	case *logical.Join:
		if padded, ok := paddedSide(n); ok && len(read.Keep(logical.Output(n.Inputs[padded]))) == 0 {
			return n.Inputs[padded.Other()]
		}
	}
	return n
}

// propagateEmpty returns what is left of a node when an input has no rows, and otherwise nil.
func propagateEmpty(n logical.Node) logical.Node {
	isEmpty := func(n logical.Node) bool {
		values, ok := n.(*logical.Values)
		return ok && values.Rows.Len == 0
	}
	switch n := n.(type) {
	case *logical.Join:
		for side := range logical.Side(2) {
			if isEmpty(n.Inputs[side]) && !n.Kind.Preserves(side.Other()) {
				return logical.Empty(logical.Output(n))
			}
		}
		for side := range logical.Side(2) {
			if isEmpty(n.Inputs[side]) && n.Kind != logical.Mark {
				nulls := expr.Map(logical.Output(n.Inputs[side]), func(c *expr.Column) logical.Definition {
					return logical.Definition{Column: c, Value: expr.Null(c.Of)}
				})
				return logical.Define(n.Inputs[side.Other()], nulls...)
			}
		}
		return nil
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			return nil
		}
	case *logical.Write:
		return nil
	}
	if inputs := logical.Inputs(n); len(inputs) == 1 && isEmpty(inputs[0]) {
		return logical.Empty(logical.Output(n))
	}
	return nil
}

// maxRows is the bound on a node's rows that Spark finds without statistics.
func maxRows(n logical.Node) float64 {
	switch n := n.(type) {
	case *logical.Values:
		return float64(n.Rows.Len)
	case *logical.Range:
		return float64(n.Count)
	case *logical.Limit:
		return min(float64(n.Count), maxRows(n.Input))
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			return 1
		}
		return maxRows(n.Input)
	case *logical.Filter, *logical.Project, *logical.Sort, *logical.Window, *logical.Counted, *logical.Repartition:
		return maxRows(logical.Inputs(n)[0])
	}
	return math.Inf(1)
}

// IsUniqueInKeys reports whether Spark knows that no two rows of a side have the same join keys.
func IsUniqueInKeys(j *logical.Join, side logical.Side) bool {
	keys, _ := j.Keys()
	columns := expr.Set{}
	for _, key := range keys {
		if c, ok := key.Sides[side].(*expr.Column); ok && !key.NullSafe {
			columns[c] = true
		}
	}
	return len(keys) > 0 && isUniqueIn(j.Inputs[side], columns)
}

func isUniqueIn(n logical.Node, columns expr.Set) bool {
	switch n := n.(type) {
	case *logical.Filter, *logical.Sort, *logical.Window, *logical.WindowGroupLimit, *logical.Counted, *logical.Repartition:
		return isUniqueIn(logical.Inputs(n)[0], columns)
	case *logical.Limit:
		return n.Count <= 1 || isUniqueIn(n.Input, columns)
	case *logical.TopN:
		return n.Count <= 1 || isUniqueIn(n.Input, columns)
	case *logical.Project:
		below := expr.SetOf(columns.Sorted())
		for _, d := range n.Definitions {
			if source, ok := d.Value.(*expr.Column); ok && columns[d.Column] {
				below[source] = true
			}
		}
		return isUniqueIn(n.Input, below)
	case *logical.Aggregate:
		keys := columns.Keep(n.Keys)
		return len(keys) == len(n.Keys) || len(keys) > 0 && isUniqueIn(n.Input, expr.SetOf(keys))
	case *logical.Join:
		for side := range logical.Side(2) {
			own := expr.SetOf(columns.Keep(logical.Output(n.Inputs[side])))
			if len(own) == 0 || n.Kind.Preserves(side.Other()) || !isUniqueIn(n.Inputs[side], own) {
				continue
			}
			if n.Kind.IsTest() || IsUniqueInKeys(n, side.Other()) {
				return true
			}
		}
	}
	return false
}
