package connect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

func (t *translator) pivot(input sql.Relation, keys []sql.Expr, column sql.Expr, values, aggregates []sql.Expr) sql.Relation {
	if len(values) == 0 {
		values = t.distinctValues(input, column)
	}
	keys = append([]sql.Expr{}, keys...) // not nil even without any
	return &sql.Pivot{At: t.at, Input: input, GroupBy: keys, For: []sql.Expr{column}, In: values, Aggregates: aggregates}
}

// distinctValues runs a query for the values that will be the columns of a pivot.
func (t *translator) distinctValues(input sql.Relation, column sql.Expr) (values []sql.Expr) {
	most := t.limit("spark.sql.pivotMaxValues")
	distinct := t.named(sql.StepDistinct, t.project(input, alias(column, "value")), nil)
	sorted := t.sorted(distinct, sql.SortKey{Expr: t.column("value"), NullsFirst: true})
	_, rows := t.rowsOf(t.limited(sorted, most+1))
	if rows.Len > most {
		panic(sqlerr.ServerLimitExceeded.At(t.at.Pos, "The pivot column has more than %d values, which is spark.sql.pivotMaxValues.", most))
	}
	for i := range rows.Len {
		if v := rows.Columns[0]; v.IsNull(i) {
			values = append(values, null(v.Type))
		} else {
			values = append(values, constant(v.Type, v.Value(i)))
		}
	}
	return values
}

func (t *translator) unpivot(r *pb.Unpivot) sql.Relation {
	input := t.relation(r.Input)
	ids := t.list(r.Ids, input)
	idFields := t.fields(t.project(input, ids...))
	values := t.list(r.Values.GetValues(), input)
	if r.Values == nil {
		values = t.columnsOf(nil, input, func(name string) bool { return t.casing().FieldIndex(idFields, name) < 0 })
	}
	if len(values) == 0 {
		panic(invalid("unpivot needs at least one column of values."))
	}
	// An id may also be a value, so the values get names, and with them columns, of their own.
	both := t.project(input, slices.Concat(ids, values)...)
	fields := t.fields(both)
	names := types.FieldNames(fields)
	u := &sql.Unpivot{At: t.at, IncludeNulls: true, Name: r.VariableColumnName, Values: []string{r.ValueColumnName}}
	for i := len(idFields); i < len(fields); i++ {
		names[i] = fmt.Sprint("\x00", i)
		u.In = append(u.In, sql.UnpivotGroup{Columns: []sql.Expr{t.column(names[i])}, Label: fields[i].Name})
	}
	u.Input = t.named(sql.StepNames, both, names)
	return u
}

// transpose is unpivot, and then a pivot on the index. As in Spark it reads the rows at once.
func (t *translator) transpose(r *pb.Transpose) sql.Relation {
	input := t.relation(r.Input)
	fields := t.fields(input)
	if len(r.IndexColumns) > 1 || len(fields) == 0 {
		panic(invalid("transpose needs one index column."))
	}
	var index sql.Expr = columnAt(fields, 0)
	if len(r.IndexColumns) == 1 {
		index = t.expr(r.IndexColumns[0])
	}
	indexName := t.fields(t.project(input, index))[0].Name
	others := slices.DeleteFunc(allColumns(fields), func(c sql.Expr) bool { return c.(*sql.Name).Parts[0] == indexName })
	sorted := t.sorted(t.step(sql.StepFilter, input, apply("isnotnull", index)), sql.SortKey{Expr: index})
	most := t.limit("spark.sql.transposeMaxValues")
	_, rows := t.rowsOf(t.limited(t.project(sorted, &sql.Cast{Value: index, Type: types.String}, apply("array", others...)), most+1))
	if rows.Len > most {
		panic(sqlerr.ServerLimitExceeded.At(t.at.Pos, "transpose takes at most %d rows, which is spark.sql.transposeMaxValues.", most))
	}
	keys := vector.New(types.String)
	for _, c := range others {
		keys.AppendText(c.(*sql.Name).Parts[0])
	}
	columns := []types.Field{{Name: "key", Type: types.String, NotNull: true}}
	result := &vector.Batch{Columns: []*vector.Vector{keys}, Len: len(others)}
	for i := range rows.Len {
		from, to := rows.Columns[1].Span(i)
		column := vector.New(rows.Columns[1].Type.Elem)
		column.AppendRange(rows.Columns[1].Children[0], from, to)
		columns = append(columns, types.Field{Name: strings.Clone(rows.Columns[0].Text(i)), Type: column.Type})
		result.Columns = append(result.Columns, column)
	}
	return t.table(columns, result)
}
