package binder

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// withDropped returns the columns of d, and the dropped ones that the expressions name and d lacks.
func (b *binder) withDropped(d *dataFrame, exprs []sql.Expr) *relation {
	extended := d.relation
	lookUp := func(name *sql.Name, in *relation) (found []attribute) {
		if name.DataFrame != 0 {
			found, _ = b.frames.find(name, in, b.env.Casing)
		} else {
			found, _ = in.candidates(name, b.env.Casing)
		}
		return found
	}
	for _, e := range exprs {
		for _, name := range sql.Find[*sql.Name](e) {
			for below := d.dropped; below != nil && lookUp(name, extended) == nil; below = below.earlier {
				for _, a := range lookUp(name, below.relation) {
					a.hidden = extended.named(nil, a.name, b.env.Casing) != nil // it must not make a name ambiguous that was not
					extended = &relation{attributes: append(slices.Clip(extended.attributes), a)}
				}
			}
		}
	}
	extended.node = d.node
	return extended
}

func (b *binder) sortRows(d *dataFrame, s *sql.Step, outer *scope) {
	values := expr.Map(s.Keys, func(key sql.SortKey) sql.Expr { return key.Expr })
	items, grouped := b.compute(d, b.withDropped(d, values), &sql.Step{At: s.At, Input: s.Input, Exprs: values}, outer)
	if grouped || len(items) != len(values) {
		panic(sqlerr.UnsupportedExprForOperator.At(s.Pos, "Rows cannot be sorted by `*`, or by an aggregate that is not yet computed."))
	}
	keys := make([]sortKey, len(items))
	for i, item := range items {
		keys[i] = b.newSortKey(item.column, s.Keys[i])
	}
	d.node = b.sort(d.node, keys, s.Kind == sql.StepSortWithin, d.relation)
}

func (b *binder) dropDuplicates(d *dataFrame, s *sql.Step) {
	var keys []*expr.Column
	for _, name := range s.Names {
		found := d.named(nil, name, b.env.Casing)
		if found == nil {
			panic((&scope{input: d.relation}).unresolved(&sql.Name{At: s.At, Parts: []string{name}}))
		}
		for _, a := range found {
			keys = append(keys, a.column)
		}
	}
	checkComparable(keys, s.Pos)
	if chosen := expr.SetOf(keys); s.Names == nil || !slices.ContainsFunc(d.columns(), func(c *expr.Column) bool { return !chosen[c] }) {
		checkComparable(d.columns(), s.Pos)
		d.node, d.dropped = logical.Distinct(d.node, d.columns()), nil
		d.rename(d.visible())
		return
	}
	numbered, number := logical.NumberRows(d.node, keys, orderOf(d.node))
	d.node = logical.Where(numbered, b.apply("=", s.Pos, number, expr.Int(1)))
}

// orderOf returns the keys by which a node's rows are sorted, if they plainly are.
func orderOf(n logical.Node) []logical.SortKey {
	switch n := n.(type) {
	case *logical.Sort:
		return n.Keys
	case *logical.Project, *logical.Filter, *logical.Limit, *logical.Repartition:
		return orderOf(logical.Inputs(n)[0])
	}
	return nil
}

func (b *binder) hintStep(d *dataFrame, s *sql.Step, outer *scope) {
	if s.Hint.Text != "" { // repartition() is no hint, and gets no verdict
		written := &sql.Hint{At: s.Hint.At, Name: s.Hint.Name, Text: s.Hint.Text}
		d.label.Hints = slices.Concat(b.bindHints(&sql.Select{At: s.At, Hints: []*sql.Hint{written}}).finish(), d.label.Hints)
	}
	if HintKind(s.Hint.Name) != logical.HintPartitioning {
		return
	}
	keys, grouped := b.compute(d, d.narrowed(s.Exprs, b.env.Casing), s, outer)
	if grouped {
		panic(sqlerr.UnsupportedExprForOperator.At(s.Pos, "Rows cannot be partitioned by an aggregate."))
	}
	repartition := b.repartition(d.node, []*sql.Hint{s.Hint}, &scope{clause: inOrderBy, input: d.relation}).(*logical.Repartition)
	repartition.Keys = expr.Map(keys, func(a attribute) *expr.Column { return a.column })
	b.noteRepartition(repartition, s.ByID, s.Pos)
	d.node = repartition
}
