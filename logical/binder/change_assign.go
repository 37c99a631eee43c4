package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/dialect"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// assignment gives a value to the field that a path leads to.
type assignment struct {
	sql.ColumnValue
	path []string
}

// assigned returns the row that an UPDATE or an INSERT writes.
func (c *change) assigned(clause sql.ChangeClause) []expr.Expr {
	s := c.scope(clause.When).in(inSet)
	if clause.Set == nil {
		s = c.scope(sql.NotMatched)
	}
	byColumn := make([][]assignment, len(c.columns))
	for _, a := range c.assignments(clause) {
		if clause.When == sql.NotMatched && len(a.path) > 1 {
			panic(unsupported(a.Column.Pos, "a field within a column in the INSERT of a MERGE"))
		}
		i := types.FieldIndex(c.columns, a.path[0])
		set := []assignment{{a.ColumnValue, a.path[1:]}}
		if clause.Set == nil && clause.When == sql.Matched && c.evolution != KeepsColumns {
			set = unfolded(set[0], c.bind(a.Value, s).Type(), c.columns[i].Type)
		}
		byColumn[i] = append(byColumn[i], set...)
	}
	old := c.target.columns()
	row := make([]expr.Expr, len(c.columns))
	for i, column := range c.columns {
		var before expr.Expr
		switch {
		case clause.When == sql.NotMatched || i >= len(old):
			before = c.defaultValue(column, clause.Pos)
		case c.evolved != nil:
			before = c.storeUnder(dialect.StoreLegacy, old[i], column.Plain(), cast.ByNameOrNull)
		default:
			before = old[i]
		}
		row[i] = c.updated(before, column, byColumn[i], s)
	}
	return row
}

// assignments returns those of a clause, with paths that start at a column.
func (c *change) assignments(clause sql.ChangeClause) []assignment {
	if clause.Set == nil && !clause.Deletes {
		return c.starAssignments(clause)
	}
	return expr.Map(clause.Set, func(written sql.ColumnValue) assignment {
		if column, fields := c.target.find(written.Column, c.env.Casing); column != nil {
			return assignment{written, append([]string{c.columns[slices.Index(c.target.columns(), column)].Name}, fields...)}
		}
		if path := c.newColumn(written.Column); path != nil && clause.When != sql.NotMatchedBySource {
			return assignment{written, path}
		}
		panic(c.scope(sql.NotMatchedBySource).unresolved(written.Column))
	})
}

// starAssignments returns the assignments that a * stands for: to each column of the table, or if that evolves, from each of the source.
func (c *change) starAssignments(clause sql.ChangeClause) (set []assignment) {
	names := c.target.names()
	known := slices.Concat(names, c.source.names())
	if c.evolution != KeepsColumns {
		names = c.source.names()
	}
	for _, except := range clause.Except {
		isExcepted := func(name string) bool { return c.env.Casing.Equal(name, except.Parts[0]) }
		if len(except.Parts) > 1 {
			panic(unsupported(except.Pos, "a field or a qualified name in the EXCEPT of a MERGE"))
		}
		if !slices.ContainsFunc(known, isExcepted) {
			panic(c.scope(sql.Matched).unresolved(except))
		}
		names = slices.DeleteFunc(names, isExcepted)
	}
	for _, name := range names {
		if len(c.source.named(nil, name, c.env.Casing)) == 0 {
			panic(sqlerr.DeltaMergeUnresolvedExpression.At(clause.Pos, "The * needs a column `%s` in the source, which has `%s`.",
				name, strings.Join(c.source.names(), "`, `")).SuggestNearest(name, c.source.names()))
		}
		column := &sql.Name{At: clause.At, Parts: []string{name}, Quoted: true}
		set = append(set, assignment{sql.ColumnValue{Column: column, Value: column}, column.Parts})
	}
	return set
}

// updated returns the value of a column or a field after the assignments to it and within it.
func (c *change) updated(before expr.Expr, field types.Field, set []assignment, s *scope) expr.Expr {
	if len(set) == 0 {
		return before
	}
	pos := set[len(set)-1].Column.Pos
	if slices.ContainsFunc(set, func(a assignment) bool { return len(a.path) == 0 }) {
		if len(set) > 1 {
			panic(sqlerr.DeltaConflictSetColumn.At(pos, "`%s` is given more than one value.", field.Name))
		}
		return c.newValue(set[0].Value, field, s)
	}
	if field.Type.Kind != types.KindStruct {
		panic(sqlerr.DeltaUnsupportedFieldUpdateNonStruct.At(pos, "`%s` is %s, and only a struct has fields to set.",
			field.Name, field.Type.SQL()))
	}
	byField := make([][]assignment, len(field.Type.Fields))
	for _, a := range set {
		i := c.fieldOrdinal(field.Type, a.path[0], a.Column.Pos)
		byField[i] = append(byField[i], assignment{a.ColumnValue, a.path[1:]})
	}
	var args []expr.Expr
	for i, inner := range field.Type.Fields {
		args = append(args, expr.Text(inner.Name), c.updated(c.field(before, inner.Name, pos), inner, byField[i], s))
	}
	return c.apply("named_struct", pos, args...)
}

// newValue converts as Delta does: unlike an INSERT, it also takes a string for a number or a date.
func (c *change) newValue(written sql.Expr, field types.Field, s *scope) expr.Expr {
	if isDefaultKeyword(written) && len(s.input.named(nil, "default", c.env.Casing)) == 0 {
		return c.defaultValue(field, written.Position())
	}
	policy := c.env.StorePolicy
	if policy == dialect.StoreANSI {
		policy = dialect.StoreLegacy
	}
	value, err := c.tryStore(c.bind(written, s), field, policy)
	check(err, written.Position())
	return value
}

func (c *change) tryStore(value expr.Expr, field types.Field, policy dialect.StorePolicy) (_ expr.Expr, err error) {
	defer sqlerr.Recover(&err)
	if c.evolution != KeepsColumns {
		return c.storeUnder(policy, value, field, cast.ByNameOrNull), nil
	}
	return c.storeUnder(policy, value, field, cast.ByName), nil
}

func isDefaultKeyword(e sql.Expr) bool {
	name, ok := e.(*sql.Name)
	return ok && !name.Quoted && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "default")
}
