package binder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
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
	outer, firstHint, firstUse := f.outer, len(b.query.Hints), len(b.uses)
	b.frames.firstInput = nil
	if s.ID != 0 || s.Variables != nil {
		defer func(outer *catalog.Variables) { b.frames.variables = outer }(b.frames.variables)
		b.frames.variables, _ = s.Variables.(*catalog.Variables)
	}
	var d *dataFrame
	if input, ok := s.Input.(*sql.Step); ok {
		d = b.bindStep(input, f)
	} else {
		d = &dataFrame{relation: b.bindFrom(s.Input, f)}
	}
	switch s.Kind {
	case sql.StepSource:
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
	case sql.StepCached:
		if rows := s.Kept(b.ctx, Fingerprint(b.uses[firstUse:])+types.StructOf(d.fields()...).SQL()); rows != nil {
			b.readCached(d, b.bindResolved(rows), firstHint)
		}
	case sql.StepTransform:
		b.transformRows(d, s, outer)
	case sql.StepFilling:
		b.query.Hints = slices.DeleteFunc(b.query.Hints, func(h *logical.Hint) bool { return slices.Contains(d.label.Hints, h) })
	case sql.StepHeir:
		b.frames.inherit(d.relation, s.Names, b.env.Casing)
	}
	return d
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
	return items, aggregates(result.node, input.node)
}

func (b *binder) computeGroupKeys(d *dataFrame, s *sql.Step, outer *scope) []attribute {
	keys, grouped := b.compute(d, d.relation, s, outer)
	if grouped {
		panic(sqlerr.GroupByAggregate.At(s.Pos, "Rows cannot be grouped by an aggregate."))
	}
	return keys
}

// aggregates reports whether there is an Aggregate on the way from a node down to another.
func aggregates(from, to logical.Node) bool {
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

func (b *binder) selectColumns(d *dataFrame, s *sql.Step, outer *scope) {
	items, grouped := b.compute(d, d.relation, s, outer)
	if grouped {
		d.dropped = nil
		d.rename(items)
		return
	}
	for i, item := range items { // _metadata stays in reach
		if found := d.named(nil, item.name, b.env.Casing); len(found) == 1 && found[0].column == item.column {
			items[i].files = found[0].files
		}
	}
	d.drop(d.attributes)
	d.rename(append(items, d.hidden()...))
}

func (b *binder) withColumns(d *dataFrame, s *sql.Step, outer *scope) {
	items, grouped := b.compute(d, d.narrowed(s.Exprs, b.env.Casing), s, outer)
	if grouped {
		panic(sqlerr.MissingGroupBy.At(s.Pos, "withColumn cannot compute an aggregate.").Suggest("Give it a window, or use agg."))
	}
	var replaced []attribute
	for i, item := range items {
		if slices.ContainsFunc(items[:i], func(earlier attribute) bool { return b.env.Casing.Equal(earlier.name, item.name) }) {
			panic(sqlerr.ColumnAlreadyExists.At(s.Pos, "The column `%s` is given twice.", item.name))
		}
		places := d.places(item.name, b.env.Casing)
		for _, place := range places {
			replaced = append(replaced, d.attributes[place])
			d.attributes[place] = item
		}
		if places == nil {
			d.attributes = append(d.attributes, item)
		}
	}
	d.drop(replaced)
}

// places returns the indexes of the visible attributes that have a name.
func (r *relation) places(name string, casing types.Casing) (places []int) {
	for _, found := range r.named(nil, name, casing) {
		for _, i := range r.indexes(name) {
			if a := r.attributes[i]; !a.hidden && a.column == found.column && casing.Equal(a.name, name) {
				places = append(places, i)
			}
		}
	}
	return places
}

// narrowed returns the part of r that the expressions can mean. Where that is not plain from their names, it is all.
func (r *relation) narrowed(exprs []sql.Expr, casing types.Casing) *relation {
	var places []int
	for _, e := range exprs {
		if sql.Has[*sql.Star](e) || sql.Has[*sql.Query](e) || readsOrigin(e) {
			return r
		}
		for _, name := range sql.Find[*sql.Name](e) {
			if found, _ := r.candidates(name, casing); found == nil && !isParameter(name, e) || name.Ordinal > 0 {
				return r
			}
			for _, part := range name.Parts {
				places = append(places, r.indexes(part)...)
			}
		}
	}
	slices.Sort(places)
	return &relation{attributes: expr.Map(slices.Compact(places), func(i int) attribute { return r.attributes[i] })}
}

func readsOrigin(e sql.Expr) bool {
	return slices.ContainsFunc(sql.Find[*sql.Call](e), func(c *sql.Call) bool { return strings.HasPrefix(c.Name, "input_file_") })
}

func isParameter(name *sql.Name, in sql.Expr) bool {
	return slices.ContainsFunc(sql.Find[*sql.Lambda](in), func(l *sql.Lambda) bool { return slices.Contains(l.Params, name.Parts[0]) })
}

func (b *binder) dropColumns(d *dataFrame, s *sql.Step, outer *scope) {
	doomed := map[int]bool{}
	for _, name := range s.Names {
		for _, place := range d.places(name, b.env.Casing) {
			doomed[place] = true
		}
	}
	for _, e := range s.Exprs {
		name, isName := e.(*sql.Name)
		if !isName {
			continue // as in Spark, what is no column drops nothing
		}
		var found []attribute
		var fields []string
		if name.DataFrame != 0 {
			found, fields = b.frames.find(name, d.relation, b.env.Casing)
		} else if found, fields = d.candidates(name, b.env.Casing); len(found) > 1 {
			b.bind(name, &scope{clause: inSelect, input: d.relation, outer: outer})
		}
		if len(found) == 1 && len(fields) == 0 {
			for _, place := range d.places(found[0].name, b.env.Casing) {
				doomed[place] = doomed[place] || d.attributes[place].column == found[0].column
			}
		}
	}
	var kept, dropped []attribute
	for i, a := range d.attributes {
		if doomed[i] {
			dropped = append(dropped, a)
		} else {
			kept = append(kept, a)
		}
	}
	d.drop(dropped)
	d.rename(kept)
}

func (b *binder) renameColumns(d *dataFrame, s *sql.Step) {
	old := d.visible()
	names := s.Names
	if s.Kind == sql.StepRename {
		renamed := slices.Clone(old)
		for pair := range slices.Chunk(s.Names, 2) {
			for _, place := range (&relation{attributes: renamed}).places(pair[0], b.env.Casing) {
				renamed[place].name = pair[1]
			}
		}
		names = expr.Map(renamed, func(a attribute) string { return a.name })
	}
	if len(names) != len(old) {
		panic(sqlerr.AssignmentArityMismatch.At(s.Pos, "There are %s for %s.", count(len(names), "name"), count(len(old), "column")))
	}
	var definitions []logical.Definition
	var dropped []attribute
	attributes := slices.Clone(old)
	for i, a := range old {
		if a.name != names[i] {
			dropped = append(dropped, a)
			attributes[i] = attribute{name: names[i], column: a.column}
			attributes[i].column = twin(attributes[i], &definitions)
		}
	}
	d.node = logical.Define(d.node, definitions...)
	d.drop(dropped)
	d.rename(append(attributes, d.hidden()...))
}

// withDropped returns the columns of d, and those dropped ones that the expressions name in vain.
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

// readCached puts a scan of the kept rows in the place of d's plan.
func (b *binder) readCached(d *dataFrame, kept *relation, firstHint int) {
	attributes := d.visible()
	var definitions []logical.Definition
	defined := expr.Set{}
	for i, a := range attributes {
		attributes[i].files = nil
		if !defined[a.column] {
			definitions = append(definitions, logical.Definition{Column: a.column, Value: kept.attributes[i].column})
		}
		defined[a.column] = true
	}
	isSpent := func(h *logical.Hint) bool { return !slices.Contains(d.label.Hints, h) } // it was judged when the rows were computed
	inside := slices.DeleteFunc(slices.Clone(b.query.Hints[firstHint:]), isSpent)
	b.query.Hints = append(b.query.Hints[:firstHint], inside...)
	read := logical.Define(kept.node, definitions...)
	b.keepPartitions(read, d.node, nil)
	d.node, d.dropped = read, nil
	d.rename(attributes)
}

func (d *dataFrame) fields() []types.Field {
	return expr.Map(d.visible(), func(a attribute) types.Field { return types.Field{Name: a.name, Type: a.column.Of} })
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
