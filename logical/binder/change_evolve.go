package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// evolve gives the table those columns and fields of the source that a clause assigns to.
func (c *change) evolve() {
	var paths [][]string
	for _, clause := range c.syntax.Clauses {
		for _, a := range c.assignments(clause) {
			if clause.When != sql.NotMatchedBySource {
				paths = append(paths, a.path)
			}
		}
	}
	if c.evolved = c.evolution.columns(c.columns, reached(c.source.fields(), paths), cast.ByName); c.evolved != nil {
		c.columns = c.evolved
	}
}

// reached returns the fields that some paths end at, inside the structs that lead there.
func reached(fields []types.Field, paths [][]string) (kept []types.Field) {
	for _, field := range fields {
		var within [][]string
		for _, path := range paths {
			if strings.EqualFold(path[0], field.Name) {
				within = append(within, path[1:])
			}
		}
		// A path into anything but a struct is refused when its value is assigned.
		if slices.ContainsFunc(within, func(path []string) bool { return len(path) == 0 || field.Type.Kind != types.KindStruct }) {
			kept = append(kept, field)
		} else if inner := reached(field.Type.Fields, within); inner != nil {
			kept = append(kept, types.Field{Name: field.Name, Type: types.StructOf(inner...)})
		}
	}
	return kept
}

// newColumn returns the path of a name that only the source has, or nil unless the table is to gain it.
func (c *change) newColumn(name *sql.Name) []string {
	if c.evolution == KeepsColumns {
		return nil
	}
	for split := len(name.Parts) - 1; split >= 0; split-- {
		if !hasSuffix(c.target.attributes[0].qualifier, name.Parts[:split], c.env.Casing) {
			continue
		}
		bare := &sql.Name{At: name.At, Parts: name.Parts[split:]}
		if found, fields := c.source.candidates(bare, c.env.Casing); found != nil {
			c.bind(bare, c.scope(sql.NotMatched)) // it may be ambiguous, or lack the fields
			return append([]string{found[0].name}, fields...)
		}
	}
	return nil
}

// unfolded assigns a struct of the source field by field if it lacks some of the table's, so that those keep their values.
func unfolded(a assignment, from, to *types.Type) (set []assignment) {
	if !lacksFields(from, to) {
		return []assignment{a}
	}
	for _, field := range from.Fields {
		name := &sql.Name{At: a.Column.At, Parts: append(slices.Clip(a.Column.Parts), field.Name), Quoted: true}
		inner := assignment{sql.ColumnValue{Column: name, Value: name}, append(slices.Clip(a.path), field.Name)}
		set = append(set, unfolded(inner, field.Type, to.Fields[types.FieldIndex(to.Fields, field.Name)].Type)...)
	}
	return set
}

func lacksFields(from, to *types.Type) bool {
	return from.Kind == types.KindStruct && slices.ContainsFunc(to.Fields, func(field types.Field) bool {
		i := types.FieldIndex(from.Fields, field.Name)
		return i < 0 || lacksFields(from.Fields[i].Type, field.Type)
	})
}
