package optimizer

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
)

// mostChainedSets bounds the subplans that one GROUP BY becomes.
const mostChainedSets = 64

// aggregateBeforeRollup groups by all keys first, so that grouping sets repeat groups and not rows.
func aggregateBeforeRollup(o *optimizer, n logical.Node) logical.Node {
	aggregate, ok := n.(*logical.Aggregate)
	if !ok {
		return n
	}
	expand, ok := aggregate.Input.(*logical.Expand)
	if !ok || len(expand.Rows) < 2 {
		return n
	}
	added := expr.SetOf(expand.Columns)
	keys := expr.Used(logical.Exprs(expand)...)
	var levels twoLevels
	for _, m := range aggregate.Calls {
		if !isDecomposable(m) || added.Touches(m.Call) || (m.Filter != nil && added.Touches(m.Filter)) {
			return n
		}
		levels.add(m)
	}
	hasOtherKeys := slices.ContainsFunc(aggregate.Keys, func(c *expr.Column) bool { return !added[c] })
	if len(keys) == 0 || hasOtherKeys || slices.ContainsFunc(logical.Exprs(expand), isComputed) {
		return n
	}
	lower := &logical.Aggregate{Input: expand.Input, Keys: keys.Sorted(), Calls: levels.lower}
	const manyGroups = 50_000
	canChain := len(aggregate.Keys) == len(added) && tagsRows(expand) && len(expand.Rows) <= mostChainedSets && logical.StandsAlone(lower)
	if canChain && o.rows(lower) >= manyGroups {
		return logical.Define(chainSets(o.query, lower, expand, levels.upper), levels.results...)
	}
	return logical.Define(&logical.Aggregate{Input: withInput(expand, lower), Keys: aggregate.Keys, Calls: levels.upper}, levels.results...)
}

func isComputed(e expr.Expr) bool { return len(e.Args()) > 0 || expr.IsVolatile(e) }

// tagsRows reports whether some column has a constant of its own for each copy, so that no group spans two copies.
func tagsRows(expand *logical.Expand) bool {
	for i := range expand.Columns {
		tags := expr.Map(expand.Rows, func(row []expr.Expr) expr.Expr { return row[i] })
		if _, others := split(tags, isLiteral); len(others) == 0 && len(expr.Distinct(tags)) == len(tags) {
			return true
		}
	}
	return false
}

// groupedSet is the groups of one grouping set, as a subplan of its keys and then its partial results.
type groupedSet struct {
	keys []*expr.Column // as the finest aggregate calls them
	read func() *logical.Shared
}

// chainSets computes each grouping set from the groups of the smallest one that
// has its keys. It defines the columns of expand and of the totals.
func chainSets(q *logical.Query, finest *logical.Aggregate, expand *logical.Expand, totals []logical.AggregateCall) logical.Node {
	const name = "grouping set"
	sets := []groupedSet{{keys: finest.Keys, read: q.Share(name, logical.Plan{Root: finest, Columns: logical.Output(finest)})}}
	results := expr.Map(totals, func(m logical.AggregateCall) *expr.Column { return m.Column })
	union := &logical.Union{Columns: slices.Concat(expand.Columns, results)}
	mostKeysFirst := func(a, b []expr.Expr) int { return len(expr.Used(b...)) - len(expr.Used(a...)) }
	rows := slices.SortedStableFunc(slices.Values(expand.Rows), mostKeysFirst)
	for _, row := range rows {
		keys := expr.Used(row...)
		parent := sets[0]
		for _, set := range sets {
			if len(keys.Keep(set.keys)) == len(keys) {
				parent = set
			}
		}
		if len(keys) < len(parent.keys) {
			parent = groupedSet{keys: keys.Keep(parent.keys), read: q.Share(name, regroup(parent, keys, totals))}
			sets = append(sets, parent)
		}
		groups := parent.read()
		values := substituteAll(row, pairs(parent.keys, groups.Columns))
		for i, total := range groups.Columns[len(parent.keys):] {
			values = append(values, expr.Convert(total, totals[i].Column.Of, totals[i].Call.Env.Semantics))
		}
		var definitions []logical.Definition
		columns := make([]*expr.Column, len(values))
		for i, value := range values {
			columns[i] = logical.AsColumn(value, union.Columns[i].Name, &definitions)
		}
		union.Branches = append(union.Branches, logical.Plan{Root: logical.Define(groups, definitions...), Columns: columns})
	}
	return union
}

// regroup combines a set's groups by some of its keys.
func regroup(parent groupedSet, keys expr.Set, totals []logical.AggregateCall) logical.Plan {
	groups := parent.read()
	isKept := func(i int) bool { return keys[parent.keys[i]] }
	aggregate := &logical.Aggregate{Input: groups, Keys: keepIf(groups.Columns[:len(parent.keys)], isKept)}
	columns := slices.Clone(aggregate.Keys)
	if len(keys) == 0 {
		// A constant key keeps the grand total of no rows from being a row.
		aggregate.Keys = []*expr.Column{expr.NewColumn("all", expr.True.Of)}
		aggregate.Input = logical.Define(groups, logical.Definition{Column: aggregate.Keys[0], Value: expr.True})
	}
	var definitions []logical.Definition
	for i, partial := range groups.Columns[len(parent.keys):] {
		m := logical.AggregateCall{Call: call(totals[i].Call.Function, totals[i].Call, partial)}
		m.Column = expr.NewColumn(partial.Name, m.Call.Type())
		aggregate.Calls = append(aggregate.Calls, m)
		columns = append(columns, logical.AsColumn(expr.Convert(m.Column, partial.Of, m.Call.Env.Semantics), partial.Name, &definitions))
	}
	return logical.Plan{Root: logical.Define(aggregate, definitions...), Columns: columns}
}
