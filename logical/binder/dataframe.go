package binder

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// dataFrame is a bound step. The next step takes it over and may change it, so that
// withColumn costs as much as its own expression, however many columns there are.
type dataFrame struct {
	*relation
	dropped *droppedColumns
}

// droppedColumns are columns that the plan still has, but that a step has left out. The latest come first.
type droppedColumns struct {
	*relation
	earlier *droppedColumns
}

func (d *dataFrame) drop(attributes []attribute) {
	if len(attributes) > 0 {
		d.dropped = &droppedColumns{relation: &relation{attributes: attributes}, earlier: d.dropped}
	}
}

// rename gives d other attributes.
func (d *dataFrame) rename(attributes []attribute) {
	d.relation = &relation{node: d.node, attributes: attributes, label: d.label}
}

// bindDataFrame binds a step that is an item of FROM.
func (b *binder) bindDataFrame(s *sql.Step, f *from) *relation {
	if f.hints != nil && f.hints.named == nil { // no SQL hint can be written for its parts
		f = &from{outer: f.outer}
	}
	first := b.frames.firstInput
	result := b.bindStep(s, f).relation
	b.frames.firstInput = cmp.Or(first, result)
	return result
}

func (b *binder) bindStep(s *sql.Step, f *from) *dataFrame {
	check(b.ctx.Err(), s.Pos)
	defer b.frames.enter(s)()
	outer := f.outer
	b.frames.firstInput = nil
	if s.ID != 0 || s.Variables != nil {
		defer func(outer *catalog.Variables) { b.frames.variables = outer }(b.frames.variables)
		b.frames.variables, _ = s.Variables.(*catalog.Variables)
	}
	if s.Kind == sql.StepCached {
		return b.bindCached(s.Cache.(*catalog.Cache), s, func() *dataFrame { return b.bindInput(s, f) })
	}
	d := b.bindInput(s, f)
	switch s.Kind {
	case sql.StepSource, sql.StepCached:
	case sql.StepSelect:
		b.selectColumns(d, s, outer)
	case sql.StepWithColumns:
		b.withColumns(d, s, outer)
	case sql.StepDrop:
		b.dropColumns(d, s, outer)
	case sql.StepRename, sql.StepNames:
		b.renameColumns(d, s)
	case sql.StepFilter:
		in := &scope{clause: inWhere, input: b.withDropped(d, s.Exprs), outer: outer}
		d.node = b.filter(d.node, b.bindCondition(s.Exprs[0], in))
	case sql.StepSort, sql.StepSortWithin:
		b.sortRows(d, s, outer)
	case sql.StepDistinct:
		b.dropDuplicates(d, s)
	case sql.StepHint:
		b.hintStep(d, s, outer)
	case sql.StepTransform:
		b.transformRows(d, s, outer)
	case sql.StepFilling:
		b.query.Hints = slices.DeleteFunc(b.query.Hints, func(h *logical.Hint) bool { return slices.Contains(d.label.Hints, h) })
	case sql.StepInherit:
		b.frames.inherit(d.relation, s.Names, b.env.Casing)
	}
	return d
}

func (b *binder) bindInput(s *sql.Step, f *from) *dataFrame {
	if input, ok := s.Input.(*sql.Step); ok {
		return b.bindStep(input, f)
	}
	return &dataFrame{relation: b.bindFrom(s.Input, f)}
}

// compute binds a select list over d. An alias gets a column of its own, by which df["c"] tells it from its source.
func (b *binder) compute(d *dataFrame, input *relation, s *sql.Step, outer *scope) (items []attribute, grouped bool) {
	input = &relation{node: d.node, attributes: slices.Clip(input.attributes)}
	result := b.bindBlock(&sql.Select{At: s.At, Items: s.Exprs, From: s.Input}, input, &sql.Query{At: s.At}, outer)
	d.node = result.node
	items = result.visible()
	var definitions []logical.Definition
	for i, item := range items {
		was := func(a attribute) bool { return a.column == item.column }
		isRenamed := slices.ContainsFunc(input.attributes, was) && !slices.ContainsFunc(input.named(nil, item.name, b.env.Casing), was)
		if isRenamed && !slices.ContainsFunc(input.hidden(), was) {
			items[i].column = twin(item, &definitions)
		}
	}
	d.node = logical.Define(d.node, definitions...)
	return items, hasAggregateAbove(result.node, input.node)
}

func (b *binder) computeGroupKeys(d *dataFrame, s *sql.Step, outer *scope) []attribute {
	keys, grouped := b.compute(d, d.relation, s, outer)
	if grouped {
		panic(sqlerr.GroupByAggregate.At(s.Pos, "Rows cannot be grouped by an aggregate."))
	}
	return keys
}

// hasAggregateAbove reports whether there is an Aggregate on the way from a node down to another.
func hasAggregateAbove(from, to logical.Node) bool {
	for ; from != to; from = logical.Inputs(from)[0] {
		if _, ok := from.(*logical.Aggregate); ok {
			return true
		}
	}
	return false
}

func twin(a attribute, definitions *[]logical.Definition) *expr.Column {
	column := a.column.Twin()
	column.Name = a.name
	*definitions = append(*definitions, logical.Definition{Column: column, Value: a.column})
	return column
}

func (b *binder) bindResolved(r *sql.Resolved) *relation {
	found := r.Relation.(*catalog.Relation)
	if found.View != nil {
		return b.bindViewQuery(found)
	}
	result := b.scan(found, r.Name)
	result.label.Name = r.Name
	return result
}

func (b *binder) bindLoad(l *sql.Load) *relation {
	files := &catalog.Object{Format: l.Format, Options: l.Options, Columns: l.Columns}
	if l.Like != nil {
		var err error
		files, err = b.catalog.FilesLike(b.ctx, l.Like)
		check(err, l.Pos)
	}
	table, err := b.catalog.OpenPaths(b.ctx, l.Paths, files)
	check(err, l.Pos)
	result := b.scan(table, l.Paths[0]).renamed(nil, nil, l.Pos)
	result.label.Name = l.Paths[0]
	return result
}
