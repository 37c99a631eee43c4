package connect

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (t *translator) describe(r *pb.StatDescribe) sql.Relation {
	var input sql.Relation = t.relation(r.Input)
	if len(r.Cols) > 0 {
		input = t.project(input, t.columns(r.Cols)...)
	}
	return t.summary(input, []string{"count", "mean", "stddev", "min", "max"})
}

// summary is one row of aggregates, which inline turns into a row for each statistic.
func (t *translator) summary(input sql.Relation, statistics []string) sql.Relation {
	if len(statistics) == 0 {
		statistics = []string{"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"}
	}
	fields := t.fields(input)
	names := []string{"summary"}
	rows := expr.Map(statistics, func(name string) sql.Expr {
		return apply("struct", alias(when(constant(types.Boolean, true), text(name), nil), "0")) // nullable, as in Spark
	})
	for i, f := range fields {
		if !f.Type.IsNumeric() && f.Type.Kind != types.KindString {
			continue
		}
		for s, name := range statistics {
			row := rows[s].(*sql.Call)
			row.Args = append(row.Args, alias(&sql.Cast{Value: statistic(name, columnAt(fields, i), f.Type), Type: types.String}, fmt.Sprint(i+1)))
		}
		names = append(names, f.Name)
	}
	all := t.grouped(input, []sql.Expr{alias(apply("array", rows...), "rows")}, nil)
	return t.named(sql.StepNames, t.project(all, apply("inline", t.column("rows"))), names)
}

func statistic(name string, column sql.Expr, of *types.Type) sql.Expr {
	number := column
	if of.Kind == types.KindString {
		number = &sql.Cast{Value: column, Type: types.Double, Try: true}
	}
	if digits, isPercentile := strings.CutSuffix(name, "%"); isPercentile {
		if percent, err := strconv.ParseFloat(digits, 64); err == nil {
			value := apply("percentile_approx", number, double(percent/100))
			if of.Kind == types.KindDecimal { // Spark prints the digits of the DOUBLE that it has kept
				return apply("regexp_replace", &sql.Cast{Value: value, Type: types.String}, text(`(\.\d+?)0+$`), text("$1"))
			}
			return value
		}
	}
	switch name = strings.ToLower(name); name {
	case "count", "min", "max", "approx_count_distinct":
		return apply(name, column)
	case "mean", "stddev":
		return apply(name, number)
	case "count_distinct":
		return &sql.Call{Name: "count", Args: []sql.Expr{column}, Distinct: true}
	}
	panic(invalid("There is no statistic %s.", name))
}

func (t *translator) crosstab(r *pb.StatCrosstab) sql.Relation {
	label := func(name string) sql.Expr {
		return apply("coalesce", &sql.Cast{Value: t.columnNamed(name), Type: types.String}, text("null"))
	}
	key := alias(label(r.Col1), r.Col1+"_"+r.Col2)
	column := apply("replace", label(r.Col2), text("`"), text(""))
	counts := t.pivot(t.relation(r.Input), []sql.Expr{key}, column, nil, []sql.Expr{apply("count", integer(1))})
	return t.changing(counts, func(column sql.Expr, f types.Field) sql.Expr {
		if f.Type.Kind == types.KindString {
			return nil
		}
		return apply("coalesce", column, bigint(0))
	})
}

func (t *translator) numbers(input sql.Relation, names ...string) []sql.Expr {
	columns := t.columns(names)
	for i, f := range t.fields(t.project(input, columns...)) {
		if !f.Type.IsNumeric() {
			panic(sqlerr.MismatchUnexpectedInputType.At(t.at.Pos, "`%s` is %s, not a number.", f.Name, f.Type.SQL()))
		}
		columns[i] = &sql.Cast{Value: columns[i], Type: types.Double}
	}
	return columns
}

// ofPair is stat.cov or stat.corr, which take NULL for 0.
func (t *translator) ofPair(r *pb.Relation, aggregate string, names ...string) sql.Relation {
	input := t.relation(r)
	pair := expr.Map(t.numbers(input, names...), func(e sql.Expr) sql.Expr { return apply("coalesce", e, double(0)) })
	name, otherwise := "cov", 0.0
	if aggregate == "corr" {
		name, otherwise = aggregate, math.NaN()
	}
	return t.project(input, alias(apply("coalesce", apply(aggregate, pair...), double(otherwise)), name))
}

func (t *translator) approxQuantile(r *pb.StatApproxQuantile) sql.Relation {
	input := t.relation(r.Input)
	accuracy := integer(int(min(math.Ceil(1/r.RelativeError), math.MaxInt32)))
	quantiles := expr.Map(t.numbers(input, r.Cols...), func(column sql.Expr) sql.Expr {
		probabilities := apply("array", expr.Map(r.Probabilities, func(p float64) sql.Expr { return double(p) })...)
		return apply("coalesce", apply("percentile_approx", apply("nanvl", column, null(types.Double)), probabilities, accuracy), apply("array"))
	})
	return t.project(input, alias(apply("array", quantiles...), "approx_quantile"))
}

// freqItems gives exactly the frequent values. Spark may add others.
func (t *translator) freqItems(r *pb.StatFreqItems) sql.Relation {
	input := t.relation(r.Input)
	one := func(r sql.Relation) sql.Expr { return &sql.Subquery{At: t.at, Query: queryOf(r)} }
	count := apply("count", integer(1))
	least := apply("*", double(*cmp.Or(r.Support, new(0.01))), one(t.project(input, count)))
	var items []sql.Expr
	for i, column := range t.columns(r.Cols) {
		counts := t.grouped(input, []sql.Expr{alias(column, "value"), alias(count, "n")}, []sql.Expr{integer(1)})
		frequent := t.step(sql.StepFilter, counts, apply(">=", t.column("n"), least))
		values := &sql.Field{Value: apply("collect_list", apply("struct", t.column("value"))), Name: "value"} // a struct keeps NULL
		items = append(items, alias(one(t.project(frequent, values)), r.Cols[i]+"_freqItems"))
	}
	return t.project(nil, items...)
}
