package binder

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// gsql has no partitions. But where a query itself settles which one Spark would put a row in, that is an expression
// of the row's columns. spark_partition_id is that expression, and seeded values and row ids take it as one more argument.

// partitioning is how the query has asked for the rows of a node to be spread.
type partitioning struct {
	count int       // 0 if that is left to Spark
	id    expr.Expr // an INT; nil where it depends on more than the row
}

func (b *binder) notePartitions(n logical.Node, p partitioning) {
	if b.partitions == nil {
		b.partitions = map[logical.Node]partitioning{}
	}
	if p.count == 1 {
		p.id = expr.Int(0)
	}
	b.partitions[n] = p
}

// partitionsOf returns one partition if the query has asked for no more.
func (b *binder) partitionsOf(n logical.Node) partitioning {
	one := partitioning{count: 1, id: expr.Int(0)}
	if p, noted := b.partitions[n]; noted {
		return p
	} else if b.partitions == nil {
		return one
	}
	inputs := expr.Map(logical.Inputs(n), b.partitionsOf)
	switch n := n.(type) {
	case *logical.Project, *logical.Filter, *logical.Generate, *logical.Counted, *logical.Expand:
		return inputs[0]
	case *logical.Sort:
		if n.Local {
			return inputs[0]
		}
	}
	if slices.ContainsFunc(inputs, func(p partitioning) bool { return p.count != 1 }) {
		return partitioning{}
	}
	return one
}

// splitRange notes that partition i of a range starts at its row i * rows / count.
func (b *binder) splitRange(n *logical.Range, count int64, pos sqlerr.Pos) {
	if count < 1 || count > math.MaxInt32 {
		return
	}
	p := partitioning{count: int(count)}
	if n.Count > 0 && float64(n.Count)*max(float64(count), math.Abs(float64(n.Step))) < 1<<62 {
		with := func(e expr.Expr, operator string, constant int64) expr.Expr {
			return b.apply(operator, pos, e, expr.BigInt(constant))
		}
		row := with(with(n.Column, "-", n.Start), "div", n.Step)
		p.id = b.convert(with(with(with(row, "*", count), "+", count-1), "div", int64(n.Count)), types.Int)
	} else if n.Count == 0 {
		p.id = expr.Int(0)
	}
	b.notePartitions(n, p)
}

// noteRepartition notes what repartition or coalesce does, as a call or a hint. byID is set if the key is the partition's number.
func (b *binder) noteRepartition(n *logical.Repartition, byID bool, pos sqlerr.Pos) {
	p := partitioning{count: n.Count}
	switch before := b.partitionsOf(n.Input); {
	case n.Kind == logical.Coalesced && before.count > 0 && before.count <= n.Count:
		p = before
	case n.Kind != logical.ByHash || n.Count == 0 || len(n.Keys) == 0:
	case byID && n.Keys[0].Of.Equal(types.Int):
		p.id = b.apply("pmod", pos, &expr.Coalesce{Values: []expr.Expr{n.Keys[0], expr.Int(0)}}, expr.Int(n.Count))
	case !byID && !slices.ContainsFunc(n.Keys, func(key *expr.Column) bool { return !key.Of.Orderable() }):
		p.id = b.apply("pmod", pos, b.apply("hash", pos, expr.List(n.Keys)...), expr.Int(n.Count))
	}
	b.notePartitions(n, p)
}

// keepPartitions notes that a node has the rows of another, though perhaps not all its columns, or under the names of copies.
func (b *binder) keepPartitions(n, from logical.Node, copies map[*expr.Column]*expr.Column) {
	if p := b.partitionsOf(from); p.count != 1 {
		if p.id != nil {
			p.id = expr.Substitute(p.id, copies)
		}
		if p.id != nil && !logical.OutputSet(n).Covers(p.id) {
			p.id = nil
		}
		b.notePartitions(n, p)
	}
}

// partitionColumns returns those from which the partition of a node's rows is computed.
func (b *binder) partitionColumns(n logical.Node) []*expr.Column {
	if p := b.partitionsOf(n); p.id != nil {
		return logical.OutputSet(n).Keep(expr.Used(p.id).Sorted())
	}
	return nil
}

// inPartition returns what a call is, given the partitions of its rows.
func (b *binder) inPartition(call *expr.Call, s *scope) expr.Expr {
	isID := call.Op() == function.OpPartitionID
	restarts := call.Function.TakesPartition && call.IsSequential()
	if b.partitions == nil || s.input == nil || !isID && !restarts {
		return call
	}
	p := b.partitionsOf(s.input.node)
	switch {
	case p.count == 1 || !b.seesInputRows(s, isID):
		return call
	case p.id != nil && isID:
		return b.spell(&expr.Coalesce{Values: []expr.Expr{p.id, call}}, b.titles.Format(call))
	case p.id != nil:
		return b.spell(b.apply(call.Function.Name, call.Pos, append(slices.Clip(call.Operands), p.id)...), b.titles.Format(call))
	case isID:
		panic(unsupported(call.Pos, "spark_partition_id of rows whose partitions depend on how Spark runs").
			Suggest("It is known after repartition(n, columns). To see the skew of a key, count its rows."))
	}
	return call
}

// seesInputRows reports whether a call is computed for each row of the scope's input, and not for groups of them.
func (b *binder) seesInputRows(s *scope, mayBeKey bool) bool {
	isAggregate := func(call *sql.Call) bool {
		f, err := b.findFunction(call)
		return err == nil && f.Kind == function.Aggregate && call.Over == nil
	}
	switch {
	case s.clause == inWhere || s.clause == inAggregate:
		return true
	case s.block == nil:
		return false
	case s.block.syntax.GroupBy != nil:
		return mayBeKey
	}
	aggregates := func(item sql.Expr) bool { return slices.ContainsFunc(sql.Find[*sql.Call](item), isAggregate) }
	return s.clause == inSelect && s.block.syntax.Having == nil && !slices.ContainsFunc(s.block.syntax.Items, aggregates)
}
