package binder

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

func (b *binder) transformRows(d *dataFrame, s *sql.Step, outer *scope) {
	f := s.Function.(*function.Transformer)
	node := &logical.Transform{Function: f, Arguments: d.columns(), Whole: !f.Grouped && logical.Any(d.node, mayBeArranged)}
	arguments := d.fields()
	var keys []attribute
	if f.Grouped {
		node.Order = orderOf(d.node)
	}
	if len(s.Exprs) > 0 {
		keys = b.computeGroupKeys(d, s, outer)
		node.Keys = expr.Map(keys, func(a attribute) *expr.Column { return a.column })
		checkComparable(slices.DeleteFunc(slices.Clone(node.Keys), func(c *expr.Column) bool { return !c.Of.Contains(types.KindVariant) }), s.Pos)
	}
	var err error
	node.Open, err = f.Bind(b.env, arguments, expr.Map(keys, attribute.field))
	check(err, s.Pos)
	node.Input = d.node
	node.Columns = expr.Map(f.Results, func(result types.Field) *expr.Column { return expr.NewColumn(result.Name, result.Type) })
	d.relation, d.dropped = newRelation(node, node.Columns), nil
	d.label.Name = f.Name
}

// mayBeArranged reports whether the program may have put the rows of a node into partitions or an order that it relies on.
func mayBeArranged(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Repartition, *logical.Sort, *logical.Shared:
		return true
	case *logical.Scan:
		_, isKept := n.Table.(*memory.Table) // as by cache or checkpoint
		return isKept
	}
	return false
}
