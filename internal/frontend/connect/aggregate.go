package connect

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// grouped selects items from the groups of input. Without keys there is one group.
func (t *translator) grouped(input sql.Relation, items, keys []sql.Expr) *sql.Derived {
	s := &sql.Select{At: t.at, Items: items, From: input, GroupBy: keys}
	if len(keys) == 0 {
		s.GroupBy, s.Having = nil, constant(types.Boolean, true)
	}
	return &sql.Derived{At: t.at, Query: &sql.Query{At: t.at, Body: s}, KeepsAliases: true}
}

func (t *translator) aggregate(r *pb.Aggregate) sql.Relation {
	input := t.relation(r.Input)
	var keys []sql.Expr
	for _, key := range t.list(r.GroupingExpressions, input) {
		if star, ok := key.(*sql.Star); ok && star.Qualifier == nil {
			keys = append(keys, allColumns(t.fields(input))...)
		} else {
			keys = append(keys, key)
		}
	}
	aggregates := t.list(r.AggregateExpressions, input)
	items := slices.Concat(keys, aggregates)
	sets := &sql.GroupingSets{At: t.at, Items: expr.Map(keys, setKey)}
	switch r.GroupType {
	case pb.Aggregate_GROUP_TYPE_GROUPBY:
		return t.grouped(input, items, groupKeys(keys))
	case pb.Aggregate_GROUP_TYPE_PIVOT:
		return t.pivot(input, keys, t.expr(r.Pivot.GetCol()), expr.Map(r.Pivot.GetValues(), t.literal), aggregates)
	case pb.Aggregate_GROUP_TYPE_ROLLUP:
		sets.Kind = sql.Rollup
	case pb.Aggregate_GROUP_TYPE_CUBE:
		sets.Kind = sql.Cube
	case pb.Aggregate_GROUP_TYPE_GROUPING_SETS:
		sets.Kind, sets.Keys = sql.Sets, sets.Items
		sets.Items = expr.Map(r.GroupingSets, func(set *pb.Aggregate_GroupingSets) sql.Expr {
			return &sql.Row{At: t.at, Items: expr.Map(t.exprs(set.GroupingSet), setKey)}
		})
	default:
		panic(invalid("An aggregate needs a type."))
	}
	names := []string{}
	for _, key := range keys {
		if name, ok := key.(*sql.Name); ok {
			names = append(names, name.Parts[len(name.Parts)-1])
		}
	}
	return t.named(sql.StepInherit, t.grouped(input, items, []sql.Expr{sets}), names)
}

// groupKeys refers to each key by its place among the items, so that a random one is drawn once. A time window must be written out.
func groupKeys(keys []sql.Expr) []sql.Expr {
	written := make([]sql.Expr, len(keys))
	for i, key := range keys {
		written[i] = integer(i + 1)
		if c, ok := unaliased(key).(*sql.Call); ok && strings.HasSuffix(c.Name, "window") {
			written[i] = c
		}
	}
	return written
}

// setKey keeps a number from being taken for a position.
func setKey(key sql.Expr) sql.Expr {
	if _, isLiteral := key.(*sql.Literal); isLiteral {
		return alias(key, "key")
	}
	return key
}
