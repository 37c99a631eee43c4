package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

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
	isDropped := map[int]bool{}
	for _, name := range s.Names {
		for _, place := range d.places(name, b.env.Casing) {
			isDropped[place] = true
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
				isDropped[place] = isDropped[place] || d.attributes[place].column == found[0].column
			}
		}
	}
	var kept, dropped []attribute
	for i, a := range d.attributes {
		if isDropped[i] {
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
