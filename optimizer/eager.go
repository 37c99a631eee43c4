package optimizer

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
)

// The sizes from which grouping before a join pays. With a small other side, the join and the keys that it gives cost next to nothing.
const (
	fewestRowsPerGroup = 4
	smallestOtherSide  = 50_000
)

// aggregateBeforeJoin groups one side of a join by the columns that the join and the keys above need. All rows of such
// a group meet the same rows of the other side, so the aggregate above can combine the groups' partial results.
func aggregateBeforeJoin(o *optimizer, n logical.Node) logical.Node {
	aggregate, ok := n.(*logical.Aggregate)
	if !ok || len(aggregate.Keys) == 0 {
		return n
	}
	join, values := joinUnder(aggregate.Input)
	if join == nil {
		return n
	}
	side := logical.Left
	if o.rows(join.Inputs[logical.Right]) > o.rows(join.Inputs[logical.Left]) {
		side = logical.Right
	}
	own := logical.OutputSet(join.Inputs[side])
	var levels twoLevels
	for _, m := range logical.MapExprs(&logical.Aggregate{Calls: aggregate.Calls}, values).(*logical.Aggregate).Calls {
		if !isDecomposable(m) || m.Filter != nil || !own.Covers(m.Call) || !o.canComputeEarly(m.Call, join, side) {
			return n
		}
		levels.add(m)
	}
	var keys []logical.Definition
	needed := expr.Used(join.Conditions...)
	for _, key := range aggregate.Keys {
		value := values(key)
		needed.AddUsed(value)
		if value != expr.Expr(key) {
			keys = append(keys, logical.Definition{Column: key, Value: value})
		}
	}
	lower := &logical.Aggregate{Input: join.Inputs[side], Keys: needed.Keep(logical.Output(join.Inputs[side])), Calls: levels.lower}
	if len(lower.Keys) == 0 || slices.ContainsFunc(lower.Keys, losesByGrouping) || !o.paysToGroupFirst(aggregate, join, side, lower) {
		return n
	}
	joined := *join
	joined.Inputs[side] = lower
	upper := &logical.Aggregate{Input: logical.Define(&joined, keys...), Keys: aggregate.Keys, Calls: levels.upper}
	return logical.Define(upper, levels.results...)
}

// losesByGrouping reports whether values that an expression can tell apart may share a group, as 0.0 and -0.0 do.
func losesByGrouping(key *expr.Column) bool {
	return key.Of.IsFloating() || key.Of.IsNested() || !key.Of.Orderable()
}

// joinUnder returns the unhinted join under at most one projection, or nil, and what puts expressions in the join's terms.
func joinUnder(n logical.Node) (*logical.Join, func(expr.Expr) expr.Expr) {
	defined := map[*expr.Column]expr.Expr{}
	if project, ok := n.(*logical.Project); ok && !slices.ContainsFunc(logical.Exprs(project), expr.IsVolatile) {
		for _, d := range project.Definitions {
			defined[d.Column] = d.Value
		}
		n = project.Input
	}
	join, ok := n.(*logical.Join)
	if !ok || join.Kind.IsTest() || join.Kind == logical.Single || slices.ContainsFunc(join.Conditions, expr.IsVolatile) {
		return nil, nil
	}
	if isHinted(join) {
		return nil, nil // the hint was written for the sides as they are
	}
	return join, func(e expr.Expr) expr.Expr { return expr.Substitute(e, defined) }
}

// canComputeEarly reports whether a call may see the rows that the join removes, and miss those that it pads with NULLs.
func (o *optimizer) canComputeEarly(call *expr.Call, join *logical.Join, side logical.Side) bool {
	if slices.ContainsFunc(call.Operands, expr.IsVolatile) {
		return false
	}
	if join.Kind.Preserves(side.Other()) && (len(call.Operands) != 1 || !isColumn(call.Operands[0])) {
		return false
	}
	if join.Kind.Preserves(side) {
		return true
	}
	return !slices.ContainsFunc(call.Operands, expr.MayFail) && (call.Has(function.Infallible) || o.cannotOverflow(call))
}

func isColumn(e expr.Expr) bool {
	_, ok := e.(*expr.Column)
	return ok
}

// cannotOverflow reports whether a total has ten digits to spare beyond its values, or the statistics leave it room.
func (o *optimizer) cannotOverflow(total *expr.Call) bool {
	const spareDigits, roomyBigInt = 10, 1 << 30
	value := total.Operands[0]
	switch t := value.Type(); {
	case total.Type().IsFloating():
		return true
	case t.Kind == types.KindDecimal:
		return t.Precision+spareDigits <= total.Type().Precision
	case total.Type().Kind != types.KindBigInt:
		return false
	case t.Kind != types.KindBigInt:
		return true
	}
	column, ok := value.(*expr.Column)
	scan, isScan := o.estimator.definers[column].(*logical.Scan)
	if !ok || !isScan {
		return false
	}
	bounds := o.estimator.Source(scan).ColumnStats(scan.Ordinals[slices.Index(scan.Columns, column)]).Range
	low, hasLow := vector.AsInt64(bounds.Min)
	high, hasHigh := vector.AsInt64(bounds.Max)
	return hasLow && hasHigh && low > -roomyBigInt && high < roomyBigInt
}

// paysToGroupFirst holds where the join keeps most rows, and the lower aggregate takes over most of the upper one's work.
func (o *optimizer) paysToGroupFirst(upper *logical.Aggregate, join *logical.Join, side logical.Side, lower *logical.Aggregate) bool {
	own := o.rows(join.Inputs[side])
	return o.rows(join.Inputs[side.Other()]) >= smallestOtherSide && 2*o.rows(join) >= own &&
		fewestRowsPerGroup*o.rows(lower) <= own && fewestRowsPerGroup*o.rows(upper) >= o.rows(lower)
}
