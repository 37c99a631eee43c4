package connect

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (t *translator) withColumns(r *pb.WithColumns) sql.Relation {
	step := t.step(sql.StepWithColumns, t.relation(r.Input))
	for _, a := range r.Aliases {
		step.Exprs = append(step.Exprs, t.alias(a))
	}
	return step
}

func (t *translator) rename(r *pb.WithColumnsRenamed) sql.Relation {
	if len(r.RenameColumnsMap) > 0 { //nolint:staticcheck // to pass over it would keep the old names without a word
		panic(oldClient())
	}
	var pairs []string
	for _, rename := range r.Renames {
		pairs = append(pairs, rename.ColName, rename.NewColName)
	}
	return t.named(sql.StepRename, t.relation(r.Input), pairs)
}

// toSchema is df.to: columns and fields are found by name, and cast where INSERT would.
func (t *translator) toSchema(r *pb.ToSchema) sql.Relation {
	input := t.relation(r.Input)
	have, want := t.fields(input), t.dataType(r.Schema).Plain().Fields
	items := t.arranged(allColumns(have), have, want)
	for i, f := range t.fields(t.project(input, items...)) {
		to := want[i]
		if to.NotNull && !f.NotNull {
			panic(sqlerr.NullableColumnOrField.At(t.at.Pos, "`%s` may be NULL, which the schema forbids.", f.Name))
		}
		if !cast.Assignable(f.Type, to.Type) {
			panic(sqlerr.InvalidColumnOrFieldDataType.At(t.at.Pos, "`%s` is %s, so it cannot become the %s of the schema.",
				f.Name, f.Type.SQL(), to.Type.SQL()))
		}
		if !f.Type.Equal(to.Type) || to.JSON != "" {
			items[i] = &sql.Alias{Value: &sql.Cast{Value: items[i], Type: to.Type}, Names: []string{to.Name}, Metadata: &to.Metadata}
		}
	}
	return t.project(input, items...)
}

// arranged returns values, which are those of the fields have, under the names and in the order of want. What is missing is NULL.
func (t *translator) arranged(values []sql.Expr, have, want []types.Field) []sql.Expr {
	return expr.Map(want, func(f types.Field) sql.Expr {
		i := t.casing().FieldIndex(have, f.Name)
		if i < 0 {
			return alias(null(f.Type), f.Name)
		}
		if t.casing().FieldIndex(have[i+1:], f.Name) >= 0 {
			panic(sqlerr.ColumnAlreadyExists.At(t.at.Pos, "There is more than one column named `%s`.", f.Name))
		}
		return alias(t.rearranged(values[i], have[i].Type, f.Type), f.Name)
	})
}

// rearranged gives the structs within a value the fields of another type.
func (t *translator) rearranged(value sql.Expr, from, to *types.Type) sql.Expr {
	if from.Kind != to.Kind || !from.Contains(types.KindStruct) || from.Equal(to) {
		return value
	}
	switch from.Kind {
	case types.KindArray:
		return apply("transform", value, &sql.Lambda{Params: []string{"x"}, Body: t.rearranged(t.column("x"), from.Elem, to.Elem)})
	case types.KindMap:
		params := []string{"k", "x"}
		value = apply("transform_keys", value, &sql.Lambda{Params: params, Body: t.rearranged(t.column("k"), from.Key, to.Key)})
		return apply("transform_values", value, &sql.Lambda{Params: params, Body: t.rearranged(t.column("x"), from.Elem, to.Elem)})
	default:
		members := expr.Map(from.Fields, func(f types.Field) sql.Expr { return &sql.Field{Value: value, Name: f.Name} })
		return when(apply("isnotnull", value), apply("struct", t.arranged(members, from.Fields, to.Fields)...), nil)
	}
}
