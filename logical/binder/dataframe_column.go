package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// frames resolves df["c"]. Each use of a DataFrame is bound anew, and the IDs of columns rise,
// so a column that is still in reach has come out of that use if it was made while the use was bound.
type frames struct {
	uses  map[int64][]frameUse // by the ID of the step
	depth int
	// firstInput is the first DataFrame that the step which is being bound has read.
	firstInput *relation
	// variables are those that the step which is being bound was made under, if they have changed since.
	variables *catalog.Variables
	// ancestors has, for a column that a union or a grouping set has made anew, the one that it passes for.
	ancestors map[*expr.Column]*expr.Column
}

type frameUse struct {
	first, last int64
	depth       int
}

func nextColumnID() int64 { return expr.NewColumn("", nil).ID }

// enter starts a use of a step, and returns what ends it.
func (f *frames) enter(s *sql.Step) (leave func()) {
	if s.ID == 0 {
		return func() {}
	}
	f.depth++
	use := frameUse{first: nextColumnID(), depth: f.depth}
	return func() {
		if f.uses == nil {
			f.uses = map[int64][]frameUse{}
		}
		use.last = nextColumnID()
		f.uses[s.ID] = append(f.uses[s.ID], use)
		f.depth--
	}
}

func (f *frames) isFrom(u frameUse, c *expr.Column) bool {
	for c != nil && c.ID > u.last {
		c = f.ancestors[c]
	}
	return c != nil && c.ID > u.first
}

// inherit lets the columns of r, or those with the names, pass for the first input's.
func (f *frames) inherit(r *relation, names []string, casing types.Casing) {
	if f.ancestors == nil {
		f.ancestors = map[*expr.Column]*expr.Column{}
	}
	note := func(heir, ancestor *expr.Column) {
		if heir.ID > ancestor.ID {
			f.ancestors[heir] = ancestor
		}
	}
	if names == nil {
		ancestors := f.firstInput.columns()
		for i, c := range r.columns() {
			note(c, ancestors[i])
		}
	}
	for _, name := range names {
		if heirs, ancestors := r.named(nil, name, casing), f.firstInput.named(nil, name, casing); len(heirs) > 0 && len(ancestors) == 1 {
			note(heirs[0].column, ancestors[0].column)
		}
	}
}

// from returns those of the attributes that have come out of a DataFrame. As in Spark, a direct input wins over a deeper use.
func (f *frames) from(id int64, attributes []attribute) []attribute {
	var direct, deeper []attribute
	for _, a := range attributes {
		switch i := slices.IndexFunc(f.uses[id], func(u frameUse) bool { return f.isFrom(u, a.column) }); {
		case i < 0:
		case f.uses[id][i].depth == f.depth+1:
			direct = append(direct, a)
		default:
			deeper = append(deeper, a)
		}
	}
	if direct != nil {
		return direct
	}
	return deeper
}

// find returns the attributes of r that a DataFrame's column may start with, and the field names that follow.
func (f *frames) find(name *sql.Name, r *relation, casing types.Casing) ([]attribute, []string) {
	if r == nil {
		return nil, nil
	}
	found, fields := r.candidates(name, casing)
	if found = f.from(name.DataFrame, found); found != nil {
		return found, fields
	}
	hidden := r.hidden()
	for i := range hidden {
		hidden[i].hidden = false
	}
	found, fields = (&relation{attributes: hidden}).candidates(name, casing)
	return f.from(name.DataFrame, found), fields
}

// bindFrameName binds df["c"], or a column by its position.
func (b *binder) bindFrameName(name *sql.Name, s *scope) expr.Expr {
	if name.Ordinal > 0 {
		return b.spell(s.input.nth(name.Ordinal), name.Parts[0])
	}
	written := strings.Join(name.Parts, ".")
	for at := s; at != nil; at = at.outer {
		found, fields := b.frames.find(name, at.input, b.env.Casing)
		if len(found) > 1 {
			panic(sqlerr.AmbiguousColumnReference.At(name.Pos, "The column `%s` is ambiguous: its DataFrame is used more than once here.", written).
				Suggest(`Name the uses, as in df.alias("a"), and write col("a.%s").`, written))
		}
		if found == nil {
			continue
		}
		if at != s {
			b.correlated[found[0].column] = true
		}
		e := b.spell(found[0].column, found[0].name)
		for _, field := range fields {
			e = b.field(e, field, name.Pos)
		}
		return e
	}
	if b.frames.uses[name.DataFrame] == nil {
		panic(sqlerr.CannotResolveDataFrameColumn.At(name.Pos, "The column `%s` belongs to a DataFrame that this one is not made from.", written))
	}
	panic(sqlerr.CannotResolveDataFrameColumn.At(name.Pos, "The column `%s` of that DataFrame has been dropped or replaced since.", written).
		Suggest(`Write col("%s") for the column that has the name now.`, written))
}

// nth returns a visible column by its position, from 1.
func (r *relation) nth(ordinal int) *expr.Column {
	for _, a := range r.attributes {
		if !a.hidden {
			ordinal--
		}
		if ordinal == 0 {
			return a.column
		}
	}
	panic(sqlerr.ConcurrentModification.New("The columns of a table changed while the query was planned."))
}
