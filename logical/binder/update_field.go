package binder

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (b *binder) bindUpdateField(u *sql.UpdateField, s *scope) expr.Expr {
	value := b.bind(u.Value, s)
	var replacement expr.Expr
	change := "dropfield()"
	if u.New != nil {
		replacement = b.bind(u.New, s)
		change = "WithField(" + b.titles.Format(replacement) + ")"
	}
	title := "update_fields(" + b.titles.Format(value) + ", " + change + ")"
	return b.spell(b.updateField(value, u.Path, replacement, u.Pos), title)
}

func (b *binder) updateField(value expr.Expr, path []string, replacement expr.Expr, pos sqlerr.Pos) expr.Expr {
	if value.Type().Kind != types.KindStruct {
		panic(sqlerr.MismatchUnexpectedInputType.At(pos, "`%s` is %s, not a struct.", b.titles.Format(value), value.Type().SQL()))
	}
	return once(value, func(whole expr.Expr) expr.Expr {
		changed := replacement
		if len(path) > 1 {
			changed = b.updateField(b.field(whole, path[0], pos), path[1:], replacement, pos)
		}
		var args []expr.Expr
		for i, f := range whole.Type().Fields {
			if !b.env.Casing.Equal(f.Name, path[0]) {
				args = append(args, expr.Text(f.Name), b.apply(".", pos, whole, expr.Int(i)))
			} else if changed != nil {
				args = append(args, expr.Text(path[0]), changed)
			}
		}
		if changed != nil && b.env.Casing.FieldIndex(whole.Type().Fields, path[0]) < 0 {
			args = append(args, expr.Text(path[0]), changed)
		}
		if args == nil {
			panic(sqlerr.MismatchCannotDropAllFields.At(pos, "A struct must keep at least one field."))
		}
		rebuilt := b.apply("named_struct", pos, args...)
		return &expr.Case{Parts: []expr.Expr{b.apply("isnull", pos, whole), expr.Null(rebuilt.Type()), rebuilt}, PassesNull: true}
	})
}
