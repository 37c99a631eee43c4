package optimizer

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/logical"
)

// The sizes from which joining totals beats sorting the rows into their partitions.
const (
	fewestTotalledRows = 200_000
	fewestRowsPerTotal = 20
)

// joinWindowTotals computes a window of aggregates over whole partitions, such as `sum(x) OVER (PARTITION BY k)`,
// as a grouping that is joined back to the rows. Each row meets exactly one group, since NULL keys match too.
func joinWindowTotals(o *optimizer, n logical.Node) logical.Node {
	window, ok := n.(*logical.Window)
	if !ok || len(window.Order) > 0 || slices.ContainsFunc(window.Functions, isNoTotal) || !logical.StandsAlone(window) {
		return n
	}
	// The rows of a sorted subquery come out of a window in their order.
	if o.rows(window.Input) < fewestTotalledRows || logical.Any(window.Input, isSort) {
		return n
	}
	groups := &logical.Aggregate{Input: window.Input, Keys: logical.Unique(window.Partition)}
	if fewestRowsPerTotal*o.rows(groups) > o.rows(window.Input) {
		return n
	}
	rows, again, renamed := o.readTwice(window.Input)
	totals := &logical.Aggregate{Input: again, Keys: renameColumns(groups.Keys, renamed)}
	for _, f := range window.Functions {
		totals.Calls = append(totals.Calls, logical.AggregateCall{Column: f.Column, Call: expr.Substitute(f.Call, renamed).(*expr.Call)})
	}
	join := &logical.Join{Inputs: [2]logical.Node{rows, totals}, Implied: true}
	join.Labels[logical.Right].Name = "the totals of a window"
	for _, key := range groups.Keys {
		join.Conditions = append(join.Conditions, expr.Apply(function.OpNullSafeEqual, key, renamed[key]))
	}
	return join
}

func isNoTotal(f logical.WindowFunction) bool {
	isWhole := f.Start.Kind == logical.Unbounded && f.End.Kind == logical.Unbounded
	return !isWhole || f.Call.Function.Kind != function.Aggregate || f.Call.Has(function.OrderSensitive) || expr.IsVolatile(f.Call)
}

func isSort(n logical.Node) bool {
	_, ok := n.(*logical.Sort)
	return ok
}

// readTwice returns two plans with the rows of n. The first has n's columns, and the second those that renamed gives for them.
func (o *optimizer) readTwice(n logical.Node) (first, second logical.Node, renamed map[*expr.Column]*expr.Column) {
	renamed = map[*expr.Column]*expr.Column{}
	if o.paysToReadAgain(n) {
		return n, logical.Copy(logical.Plan{Root: n}, renamed).Root, renamed
	}
	columns := logical.Output(n)
	read := o.query.Share("window input", logical.Copy(logical.Plan{Root: n, Columns: columns}, renamed))
	own, other := read(), read()
	own.Columns = columns
	return own, other, pairs(columns, other.Columns)
}
