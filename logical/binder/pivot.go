package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// bindPivot groups by every column that PIVOT does not mention, and computes
// each aggregate once per value, over the rows that have the value.
func (b *binder) bindPivot(p *sql.Pivot, input *relation, outer *scope) *relation {
	template := b.newBlock(&sql.Select{At: p.At}, input)
	s := &scope{clause: inSelect, input: input, block: template, outer: outer}
	pivots := b.bindAll(p.For, s.in(inFrom))
	aggregates := b.bindAll(p.Aggregates, s)
	checkNoGrouping(template)
	mentioned := expr.Used(pivots...)
	for _, m := range template.aggregates {
		mentioned.AddUsed(operands(m)...)
	}
	for i, aggregate := range aggregates {
		if template.inputs.Touches(aggregate) {
			panic(sqlerr.AggregateExpressionRequiredForPivot.At(p.Aggregates[i].Position(), "PIVOT needs an aggregate here."))
		}
	}
	// Spark leaves a cell without rows NULL, even for count, when every result is a number or boolean.
	nullWhenEmpty := !slices.ContainsFunc(aggregates, func(e expr.Expr) bool {
		return !e.Type().IsNumeric() && e.Type().Kind != types.KindBoolean
	})

	keys := b.pivotKeys(p, mentioned, s)
	k := b.newBlock(template.syntax, input)
	for _, a := range keys {
		k.addKey(a.column)
		k.items = append(k.items, item{attribute: a, value: a.column})
	}
	listed := map[string]bool{}
	for _, written := range p.In {
		test, label := b.bindPivotValue(written, pivots, s.in(inFrom))
		if listed[expr.Key(test)] && nullWhenEmpty {
			b.extension(written.Position(), "a value that PIVOT lists twice", "List it once.")
		}
		listed[expr.Key(test)] = true
		filtered := map[*expr.Column]*expr.Column{}
		for _, m := range template.aggregates {
			original := m.Column
			if m.Filter == nil {
				m.Filter = expr.True
			}
			m.Filter = expr.And(test, m.Filter)
			filtered[original] = b.addAggregate(m, k)
		}
		for i, aggregate := range aggregates {
			value := expr.Substitute(aggregate, filtered)
			name := label
			if nullWhenEmpty {
				rows := b.addAggregate(logical.AggregateCall{Call: expr.Apply(function.OpCount), Filter: test, CountsPivot: true}, k)
				value = expr.If(b.apply(">", p.Pos, rows, expr.BigInt(0)), value, expr.Null(value.Type()))
			}
			if len(aggregates) > 1 {
				name += "_" + b.title(p.Aggregates[i], aggregate)
			}
			k.items = append(k.items, item{attribute: attribute{name: name, column: expr.NewColumn(name, value.Type())}, value: value})
		}
	}
	node, _ := b.aggregate(k)
	attributes := expr.Map(k.items, func(it item) attribute { return it.attribute })
	return &relation{node: b.project(node, k.items), attributes: attributes, label: input.label}
}

// bindPivotValue returns the test for one value of the IN list, and the name of its column.
func (b *binder) bindPivotValue(written sql.Expr, pivots []expr.Expr, s *scope) (test expr.Expr, label string) {
	pos := written.Position()
	parts := []sql.Expr{written}
	if alias, ok := written.(*sql.Alias); ok {
		label = alias.Names[0]
		parts[0] = alias.Value
	}
	if row, ok := parts[0].(*sql.Row); ok && len(pivots) > 1 {
		parts = row.Items
	}

	if len(parts) != len(pivots) {
		panic(sqlerr.PivotValueDataTypeMismatch.At(pos, "This value has %s for %s.", count(len(parts), "part"), count(len(pivots), "column")))
	}
	var tests []expr.Expr
	var texts []string
	for i, value := range b.bindAll(parts, s) {
		if _, err := cast.New(value.Type(), pivots[i].Type(), b.castOptions()); err != nil {
			panic(sqlerr.PivotValueDataTypeMismatch.At(pos, "This value is %s, and its column is %s.", value.Type().SQL(), pivots[i].Type().SQL()))
		}
		text, ok := b.constant(b.convert(value, types.String), pos, sqlerr.NonLiteralPivotValues).(string)
		if !ok {
			text = "null"
		}
		tests = append(tests, b.compare("<=>", pos, pivots[i], b.convert(value, pivots[i].Type())))
		texts = append(texts, text)
	}
	if label == "" {
		label = strings.Join(texts, ", ")
		if len(texts) > 1 {
			label = "{" + label + "}"
		}
	}
	return expr.And(tests...), label
}

func (b *binder) bindUnpivot(u *sql.Unpivot, input *relation, outer *scope) *relation {
	b.noteCorrelatedInput(input.node, outer, "UNPIVOT", u.Pos)
	s := &scope{clause: inFrom, input: input, outer: outer}
	expand := &logical.Expand{Input: input.node, Columns: []*expr.Column{expr.NewColumn(u.Name, types.String)}}
	mentioned := expr.Set{}
	for _, group := range u.In {
		if len(group.Columns) != len(u.Values) {
			panic(sqlerr.UnpivotValueSizeMismatch.At(u.Pos, "Each entry of IN needs %s.", count(len(u.Values), "column")))
		}
		values := b.bindAll(group.Columns, s)
		label := group.Label
		if label == "" {
			label = strings.Join(expr.Map(group.Columns, writtenName), "_")
		}
		mentioned.AddUsed(values...)
		expand.Rows = append(expand.Rows, append([]expr.Expr{expr.Text(label)}, values...))
	}
	var present []expr.Expr
	for i, name := range u.Values {
		all := expr.Map(expand.Rows, func(row []expr.Expr) *types.Type { return row[i+1].Type() })
		common := b.rules().CommonWithoutStrings(all...)
		if common == nil {
			panic(sqlerr.UnpivotValueDataTypeMismatch.At(u.Pos, "The columns that make `%s` have no common type.", name))
		}
		for _, row := range expand.Rows {
			row[i+1] = b.convert(row[i+1], common)
		}
		expand.Columns = append(expand.Columns, expr.NewColumn(name, common))
		present = append(present, b.apply("isnotnull", u.Pos, expand.Columns[i+1]))
	}
	result := newRelation(expand, expand.Columns)
	if !u.IncludeNulls {
		result.node = logical.Where(expand, expr.Or(present...))
	}
	kept := slices.DeleteFunc(input.visible(), func(a attribute) bool { return mentioned[a.column] })
	result.attributes = append(kept, result.attributes...)
	result.label = input.label
	return result
}

// pivotKeys returns what a PIVOT groups by.
func (b *binder) pivotKeys(p *sql.Pivot, mentioned expr.Set, s *scope) []attribute {
	if p.GroupBy == nil {
		return slices.DeleteFunc(s.input.visible(), func(a attribute) bool { return mentioned[a.column] })
	}
	return b.computeGroupKeys(&dataFrame{relation: s.input}, &sql.Step{At: p.At, Input: p.Input, Exprs: p.GroupBy}, s.outer)
}
