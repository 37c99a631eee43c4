package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

var repartitionKinds = map[string]logical.RepartitionKind{
	"REPARTITION": logical.ByHash, "REPARTITION_BY_RANGE": logical.ByRange, "COALESCE": logical.Coalesced, "REBALANCE": logical.Rebalanced,
}

// repartition puts a node on top for each REPARTITION hint and its like, the first one highest.
func (b *binder) repartition(node logical.Node, hints []*sql.Hint, s *scope) logical.Node {
	for _, hint := range slices.Backward(hints) {
		kind, ok := repartitionKinds[strings.ToUpper(hint.Name)]
		if !ok {
			continue
		}
		repartition := &logical.Repartition{Input: node, Kind: kind}
		plainKeys := true
		for i, arg := range hint.Args {
			if name, isName := arg.(*sql.Name); isName && kind != logical.Coalesced {
				key := b.bind(name, s)
				columns := logical.OutputSet(node).Keep(expr.Used(key).Sorted())
				repartition.Keys = append(repartition.Keys, columns...)
				plainKeys = plainKeys && len(columns) == 1 && key == expr.Expr(columns[0])
				continue
			}
			literal, _ := arg.(*sql.Literal)
			if literal != nil && i == 0 {
				count, _ := vector.AsInt64(literal.Value)
				repartition.Count = int(count)
			}
			if i > 0 || repartition.Count <= 0 {
				panic(sqlerr.InvalidHintParameter.At(arg.Position(),
					"%s takes a number of partitions above 0, and any columns after it; COALESCE takes no columns.", hint.Name))
			}
		}
		if repartition.Count > 0 && plainKeys {
			b.noteRepartition(repartition, false, hint.Pos)
		} else if repartition.Count > 0 {
			b.notePartitions(repartition, partitioning{count: repartition.Count})
		}
		node = repartition
	}
	return node
}

// bindDistribution binds DISTRIBUTE BY. Its keys are never computed, so the subqueries in them are dropped.
func (b *binder) bindDistribution(q *sql.Query, s *scope) []expr.Expr {
	keys := b.bindAll(q.DistributeBy, s)
	if slices.ContainsFunc(keys, func(e expr.Expr) bool { return e.Type().Contains(types.KindVariant) }) {
		panic(sqlerr.UnsupportedFeaturePartitionByVariant.At(q.Pos, "Rows cannot be distributed by a VARIANT."))
	}
	for _, column := range b.pending(keys...) {
		delete(b.subqueries, column)
	}
	return keys
}

// distribute puts the node for DISTRIBUTE BY on top, without the keys that grouping has taken away.
func (b *binder) distribute(node logical.Node, keys []expr.Expr) logical.Node {
	if len(keys) == 0 {
		return node
	}
	output := logical.OutputSet(node)
	keys = slices.DeleteFunc(keys, func(key expr.Expr) bool { return !output.Covers(key) || expr.IsVolatile(key) })
	node, columns := b.asColumns(node, keys)
	return &logical.Repartition{Input: node, Keys: columns}
}
