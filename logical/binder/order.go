package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// sortKey is a bound item of a sort list.
type sortKey struct {
	value expr.Expr
	order function.SortOrder
	pos   sqlerr.Pos
}

func (k *block) isAll(e sql.Expr) bool {
	name, ok := e.(*sql.Name)
	return ok && !name.Quoted && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "all") &&
		len(k.input.named(nil, name.Parts[0], k.casing)) == 0
}

// ordinal returns the select item that an integer literal stands for, or nil. As in Spark, a parameter counts as its literal.
func (b *binder) ordinal(k *block, e sql.Expr, class *sqlerr.Class) *item {
	if parameter, ok := e.(*sql.Parameter); ok {
		value := b.bindParameter(parameter)
		if n, isInt := value.Value.(int32); isInt {
			e = &sql.Literal{At: parameter.At, Type: value.Of, Value: n}
		}
	}
	literal, ok := e.(*sql.Literal)
	if !ok || literal.Type.Kind != types.KindInt {
		return nil
	}
	n, _ := literal.Value.(int32)
	if n < 1 || int(n) > len(k.items) {
		panic(class.At(literal.Pos, "There is no item %d in a select list of %d.", n, len(k.items)))
	}
	return &k.items[n-1]
}

// bindOrder binds ORDER BY. On one machine a full sort also satisfies SORT BY.
func (b *binder) bindOrder(q *sql.Query, s *scope) []sortKey {
	var keys []sortKey
	for _, key := range slices.Concat(q.OrderBy, q.SortBy) {
		var values []expr.Expr
		if it := b.ordinal(s.block, key.Expr, sqlerr.OrderByPosOutOfRange); it != nil {
			values = []expr.Expr{it.column}
		} else if len(q.OrderBy) == 1 && s.block.isAll(key.Expr) {
			values = expr.List(s.aliases.columns())
		} else {
			values = []expr.Expr{b.bind(key.Expr, s)}
		}
		for _, value := range values {
			keys = append(keys, b.newSortKey(value, key))
		}
	}
	return keys
}

func (b *binder) newSortKey(value expr.Expr, key sql.SortKey) sortKey {
	if !value.Type().Orderable() {
		panic(sqlerr.MismatchInvalidOrderingType.At(key.Expr.Position(), "Values of %s have no order.", value.Type().SQL()))
	}
	return sortKey{value: value, order: function.SortOrder{Descending: key.Descending, NullsFirst: key.NullsFirst}, pos: key.Expr.Position()}
}

// restrictToItems writes the sort keys of a SELECT DISTINCT in terms of its items.
func restrictToItems(keys []sortKey, k *block) {
	selected := expr.SetOf(k.aliases.columns())
	var restrict func(e expr.Expr, pos sqlerr.Pos) expr.Expr
	restrict = func(e expr.Expr, pos sqlerr.Pos) expr.Expr {
		if i := slices.IndexFunc(k.items, func(it item) bool { return it.column == e || expr.Equal(it.value, e) }); i >= 0 {
			return k.items[i].column
		}
		if c, ok := e.(*expr.Column); ok && !selected[c] {
			panic(sqlerr.UnresolvedColumn.At(pos, "SELECT DISTINCT can be ordered only by what it selects, and `%s` is not selected.", c.Name))
		}
		return expr.MapArgs(e, func(arg expr.Expr) expr.Expr { return restrict(arg, pos) })
	}
	for i := range keys {
		keys[i].value = restrict(keys[i].value, keys[i].pos)
	}
}

func (b *binder) sortColumns(node logical.Node, keys []sortKey) (logical.Node, []logical.SortKey) {
	node, columns := b.asColumns(node, expr.Map(keys, func(key sortKey) expr.Expr { return key.value }))
	sorted := make([]logical.SortKey, len(keys))
	for i, key := range keys {
		sorted[i] = logical.SortKey{Column: columns[i], SortOrder: key.order}
	}
	return node, sorted
}

func (b *binder) sort(node logical.Node, keys []sortKey, local bool, selected *relation) logical.Node {
	if len(keys) == 0 {
		return node
	}
	node, sorted := b.sortColumns(node, keys)
	columns := selected.columnSet()
	unselected := slices.ContainsFunc(keys, func(key sortKey) bool { return !columns.Covers(key.value) })
	return &logical.Sort{Input: node, Keys: sorted, Local: local, Unselected: unselected}
}
