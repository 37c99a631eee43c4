package connect

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// chosen reports for each column whether it is among the names, or whether there are none.
func (t *translator) chosen(input sql.Relation, names []string) func(types.Field) bool {
	if len(names) == 0 || slices.Contains(names, "*") {
		return func(types.Field) bool { return true }
	}
	t.fields(t.project(input, t.columns(names)...)) // which fails for a name that means nothing
	return func(f types.Field) bool {
		return slices.ContainsFunc(names, func(name string) bool { return t.means(name, f) })
	}
}

func (t *translator) means(name string, f types.Field) bool {
	parts := splitName(name)
	return len(parts) == 1 && t.casing().Equal(parts[0], f.Name)
}

// changing selects every column of input, or in its place what change returns for it if that is not nil.
func (t *translator) changing(input sql.Relation, change func(column sql.Expr, f types.Field) sql.Expr) sql.Relation {
	fields := t.fields(input)
	items := allColumns(fields)
	for i, f := range fields {
		if changed := change(items[i], f); changed != nil {
			items[i] = alias(changed, f.Name)
		}
	}
	return t.project(input, items...)
}

// suits reports whether a value is for a column of a type: numbers go with numbers, strings with strings and booleans with booleans.
func suits(value sql.Expr, t *types.Type) bool {
	l, ok := value.(*sql.Literal)
	return ok && (l.Type.IsNumeric() && t.IsNumeric() || l.Type.Kind == t.Kind)
}

func (t *translator) fillNA(r *pb.NAFill) sql.Relation {
	input := t.relation(r.Input)
	values := expr.Map(r.Values, t.literal)
	if len(values) != 1 && len(values) != len(r.Cols) {
		panic(invalid("fillna needs one value, or one for each column."))
	}
	isChosen := t.chosen(input, r.Cols)
	return t.changing(input, func(column sql.Expr, f types.Field) sql.Expr {
		if len(values) == 0 || !isChosen(f) || len(values) == 1 && !suits(values[0], f.Type) {
			return nil
		}
		value := values[0]
		if len(values) > 1 {
			value = values[slices.IndexFunc(r.Cols, func(name string) bool { return name == "*" || t.means(name, f) })]
		}
		if f.Type.IsFloating() {
			column = apply("nanvl", column, null(f.Type))
		}
		if isForAll := len(values) == 1 && len(r.Cols) != 1; isForAll && f.Type.IsIntegral() && value.(*sql.Literal).Type.IsIntegral() {
			value = &sql.Cast{At: t.at, Value: value, Type: t.parseType("decimal(20,0)")} // as in Spark, the column stays nullable
		}
		return apply("coalesce", column, &sql.Cast{At: t.at, Value: value, Type: f.Type})
	})
}

func (t *translator) dropNA(r *pb.NADrop) sql.Relation {
	input := t.relation(r.Input)
	columns := t.columns(r.Cols)
	if len(columns) == 0 {
		columns = allColumns(t.fields(input))
	}
	var present []sql.Expr
	for i, f := range t.fields(t.project(input, columns...)) {
		if f.Type.IsFloating() {
			columns[i] = apply("nanvl", columns[i], null(f.Type))
		}
		present = append(present, apply("isnotnull", columns[i]))
	}
	switch least := int(*cmp.Or(r.MinNonNulls, new(int32(len(columns))))); {
	case least <= 0:
		return input
	case len(present) > 0 && (least == 1 || least == len(present)):
		return t.step(sql.StepFilter, input, &sql.Logic{At: t.at, Or: least == 1, Args: present})
	default:
		count := apply("size", apply("array_remove", apply("array", present...), constant(types.Boolean, false)))
		return t.step(sql.StepFilter, input, apply(">=", count, integer(least)))
	}
}

func (t *translator) replace(r *pb.NAReplace) sql.Relation {
	input := t.relation(r.Input)
	isChosen := t.chosen(input, r.Cols)
	return t.changing(input, func(column sql.Expr, f types.Field) sql.Expr {
		replaced := &sql.Case{At: t.at, Else: column}
		for _, pair := range r.Replacements {
			if old := t.literal(pair.OldValue); isChosen(f) && suits(old, f.Type) {
				replaced.When = append(replaced.When, apply("=", column, old))
				replaced.Then = append(replaced.Then, &sql.Cast{At: t.at, Value: t.literal(pair.NewValue), Type: f.Type})
			}
		}
		if replaced.When == nil {
			return nil
		}
		return replaced
	})
}
