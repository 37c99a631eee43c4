package optimizer

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
)

// distinctSet is the calls that need the distinct values of the same arguments.
type distinctSet struct {
	operands []expr.Expr
	filter   expr.Expr
	calls    []logical.AggregateCall
}

// splitDistinct computes DISTINCT calls with a lower aggregate that has
// their arguments among its keys. Both levels run in parallel and can spill.
func splitDistinct(o *optimizer, n logical.Node) logical.Node {
	aggregate, ok := n.(*logical.Aggregate)
	if !ok {
		return n
	}
	var plain []logical.AggregateCall
	var sets []*distinctSet
	for _, m := range aggregate.Calls {
		if !m.Distinct {
			plain = append(plain, m)
			continue
		}
		filter := m.Filter
		if filter == nil {
			filter = expr.True
		}
		i := slices.IndexFunc(sets, func(s *distinctSet) bool {
			return slices.EqualFunc(s.operands, m.Call.Operands, expr.Equal) && expr.Equal(s.filter, filter)
		})
		if i < 0 {
			i = len(sets)
			sets = append(sets, &distinctSet{operands: m.Call.Operands, filter: filter})
		}
		sets[i].calls = append(sets[i].calls, m)
	}
	decomposable := !slices.ContainsFunc(plain, func(m logical.AggregateCall) bool { return !isDecomposable(m) })
	switch {
	case sets == nil:
		return n
	case len(sets) == 1 && expr.Is(sets[0].filter, true) && decomposable:
		return splitOneSet(aggregate, sets[0], plain)
	case len(sets)+min(len(plain), 1) > 1 && o.paysToReadAgain(aggregate.Input):
		return aggregateApart(o, aggregate, append(expr.Map(sets, func(s *distinctSet) []logical.AggregateCall { return s.calls }), plain))
	}
	return splitSets(aggregate, sets, plain)
}

// over returns the set's calls, no longer DISTINCT, on the columns that hold its arguments.
func (s *distinctSet) over(column func(expr.Expr) expr.Expr, filter expr.Expr) []logical.AggregateCall {
	operands := expr.Map(s.operands, func(e expr.Expr) expr.Expr {
		if expr.IsConstant(e) {
			return e
		}
		return column(e)
	})
	return expr.Map(s.calls, func(m logical.AggregateCall) logical.AggregateCall {
		plain := *m.Call
		plain.Operands = operands
		return logical.AggregateCall{Column: m.Column, Call: &plain, Filter: filter}
	})
}

func splitOneSet(n *logical.Aggregate, set *distinctSet, plain []logical.AggregateCall) logical.Node {
	var levels twoLevels
	for _, m := range plain {
		levels.add(m)
	}
	var definitions []logical.Definition
	keys := slices.Clone(n.Keys)
	upper := set.over(func(e expr.Expr) expr.Expr {
		keys = append(keys, logical.AsColumn(e, "distinct", &definitions))
		return keys[len(keys)-1]
	}, nil)
	if len(keys) == 0 {
		return splitSets(n, []*distinctSet{set}, plain) // without keys there would be a group for no rows
	}
	lower := &logical.Aggregate{Input: logical.Define(n.Input, definitions...), Keys: logical.Unique(keys), Calls: levels.lower}
	return logical.Define(&logical.Aggregate{Input: lower, Keys: n.Keys, Calls: append(upper, levels.upper...)}, levels.results...)
}

// paysToReadAgain reports whether a plan costs little beside grouping its rows: it
// reads only the columns that it is asked for, and keeps a good part of their rows.
func (o *optimizer) paysToReadAgain(root logical.Node) bool {
	const mostReadPerKept = 4
	return isCheapToRepeat(root) && !logical.Any(root, func(n logical.Node) bool {
		scan, ok := n.(*logical.Scan)
		return ok && (!scan.Source.IsColumnar() || o.estimator.tableRows(scan).Rows > mostReadPerKept*o.rows(scan))
	})
}

// aggregateApart computes each group of calls over its own reading of the input, so that each table has only the keys
// that it needs. All see the same groups, and an aggregate above puts their results side by side.
func aggregateApart(o *optimizer, n *logical.Aggregate, apart [][]logical.AggregateCall) logical.Node {
	tag := expr.NewColumn("distinct_set", types.Int)
	results := expr.Map(n.Calls, func(m logical.AggregateCall) *expr.Column { return m.Column })
	union := &logical.Union{Columns: slices.Concat(n.Keys, expr.Map(results, (*expr.Column).Twin), []*expr.Column{tag})}
	upper := &logical.Aggregate{Input: union, Keys: n.Keys}
	for i, calls := range apart {
		if calls == nil {
			continue
		}
		own := splitDistinct(o, &logical.Aggregate{Input: n.Input, Keys: n.Keys, Calls: calls})
		columns := slices.Clone(n.Keys)
		var definitions []logical.Definition
		for r, result := range results {
			at := slices.IndexFunc(calls, func(m logical.AggregateCall) bool { return m.Column == result })
			if at < 0 {
				columns = append(columns, logical.AsColumn(expr.Null(result.Of), result.Name, &definitions))
				continue
			}
			columns = append(columns, result)
			first := call(library.Lookup("first"), calls[at].Call, union.Columns[len(n.Keys)+r])
			inSet := expr.Apply(function.OpEqual, tag, expr.Int(i))
			upper.Calls = append(upper.Calls, logical.AggregateCall{Column: result, Call: first, Filter: inSet})
		}
		columns = append(columns, logical.AsColumn(expr.Int(i), tag.Name, &definitions))
		branch := logical.Plan{Root: logical.Define(own, definitions...), Columns: columns}
		union.Branches = append(union.Branches, logical.Copy(branch, map[*expr.Column]*expr.Column{}))
	}
	return upper
}

// splitSets repeats each row once per set, and once for the plain calls. A tag tells the copies apart.
func splitSets(n *logical.Aggregate, sets []*distinctSet, plain []logical.AggregateCall) logical.Node {
	tag := expr.NewColumn("distinct_set", types.Int)
	tagged := func(i int) expr.Expr { return expr.Apply(function.OpEqual, tag, expr.Int(i)) }
	expand := &logical.Expand{Input: n.Input, Columns: []*expr.Column{tag}}
	for i := range len(sets) + min(len(plain), 1) {
		expand.Rows = append(expand.Rows, []expr.Expr{expr.Int(i)})
	}
	upper := &logical.Aggregate{Keys: n.Keys}
	for i, set := range sets {
		expand.Rows[i][0] = Fold(expr.If(set.filter, expr.Int(i), expr.Int(-1)))
		upper.Calls = append(upper.Calls, set.over(func(e expr.Expr) expr.Expr {
			for r := range expand.Rows {
				inSet := expr.And(&expr.Literal{Of: types.Boolean, Value: r == i}, set.filter)
				expand.Rows[r] = append(expand.Rows[r], Fold(expr.If(inSet, e, expr.Null(e.Type()))))
			}
			expand.Columns = append(expand.Columns, expr.NewColumn("distinct", e.Type()))
			return expand.Columns[len(expand.Columns)-1]
		}, tagged(i))...)
	}
	lower := &logical.Aggregate{Input: expand, Keys: slices.Concat(n.Keys, expand.Columns)}
	var results []logical.Definition
	for _, m := range plain {
		partial := m
		picked := logical.AggregateCall{Column: m.Column.Twin(), Filter: tagged(len(sets))}
		partial.Column = m.Column.Twin()
		partial.Filter = picked.Filter
		if m.Filter != nil {
			partial.Filter = expr.And(picked.Filter, m.Filter)
		}
		picked.Call = call(library.Lookup("first"), m.Call, partial.Column)
		lower.Calls = append(lower.Calls, partial)
		upper.Calls = append(upper.Calls, picked)
		result := &expr.Coalesce{Values: []expr.Expr{picked.Column, overNoRows(m)}}
		results = append(results, logical.Definition{Column: m.Column, Value: Fold(result)})
	}
	upper.Input = lower
	return logical.Define(upper, results...)
}
