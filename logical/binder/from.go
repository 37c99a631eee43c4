package binder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// from is the surroundings of a FROM item.
type from struct {
	outer *scope
	hints *hints // nil under an alias, which hides the names inside it
}

func (f *from) scope() *scope { return &scope{clause: inFrom, outer: f.outer} }

func (b *binder) bindFrom(r sql.Relation, f *from) *relation {
	switch r := r.(type) {
	case *sql.Table:
		return f.hints.label(b.bindTable(r), r.Name, nil)
	case *sql.File:
		return b.bindFile(r, nil)
	case *sql.AsOf:
		return b.bindAsOf(r)
	case *sql.DescribeDelta:
		return b.bindDescribeDelta(r)
	case *sql.Step:
		return b.bindDataFrame(r, f)
	case *sql.Resolved:
		return b.bindResolved(r)
	case *sql.Load:
		return b.bindLoad(r)
	case *sql.Derived:
		if r.KeepsAliases {
			return b.bindQuery(r.Query, f.outer)
		}
		return b.bindQuery(r.Query, f.outer).renamed(nil, nil, r.Pos)
	case *sql.Values:
		return b.bindValues(r, f.scope().in(inValues))
	case *sql.TableFunction:
		result := b.bindTableFunction(r.Call, f.scope())
		if qualifier := result.attributes; len(qualifier) > 0 && qualifier[0].qualifier != nil { // a SQL function's rows go by its name
			return f.hints.label(result, qualifier[0].qualifier, nil)
		}
		return result
	case *sql.Aliased:
		return b.bindAliased(r, f)
	case *sql.Sample:
		input := b.bindFrom(r.Input, f)
		b.noteSample(r, input, f.outer)
		rows := &scope{clause: inWhere, input: &relation{node: input.node}} // the seed sees no columns
		draw := b.bindCall(&sql.Call{At: r.At, Name: "rand", Operator: true, Args: r.Seed}, rows)
		input.node = logical.Where(input.node, b.apply("<", r.Pos, draw, &expr.Literal{Of: types.Double, Value: r.Percent / 100}))
		return input
	case *sql.Join:
		return b.bindJoin(r, f)
	case *sql.LateralView:
		return b.bindLateralView(r, f)
	case *sql.Pivot:
		return b.bindPivot(r, b.bindFrom(r.Input, f).separated(b.env.Casing), f.outer)
	case *sql.Unpivot:
		return b.bindUnpivot(r, b.bindFrom(r.Input, f).separated(b.env.Casing), f.outer)
	}
	panic(unsupported(r.Position(), "this kind of FROM item"))
}

func (b *binder) bindAliased(r *sql.Aliased, f *from) *relation {
	input := b.bindFrom(r.Input, &from{outer: f.outer})
	var hidden []string
	switch inner := sql.WithoutAsOf(r.Input).(type) {
	case *sql.Table:
		hidden = inner.Name
	case *sql.TableFunction:
		if r.Columns != nil && len(r.Columns) != len(input.attributes) {
			panic(sqlerr.NumTableValueAliasesMismatch.At(r.Pos, "`%s` makes %s.", inner.Call.Name, count(len(input.attributes), "column")))
		}
	case *sql.Values:
		if r.Columns != nil && len(r.Columns) != len(input.attributes) {
			panic(sqlerr.InvalidInlineTableNumColumnsMismatch.At(r.Pos,
				"There are %s for %s.", count(len(r.Columns), "name"), count(len(input.attributes), "column")))
		}
		for i, name := range r.Columns {
			input.attributes[i].column.Name = name
		}
	}
	return f.hints.label(input.renamed([]string{r.Name}, r.Columns, r.Pos), []string{r.Name}, hidden)
}

func (b *binder) bindValues(v *sql.Values, s *scope) *relation {
	rows := expr.Map(v.Rows, func(row []sql.Expr) []expr.Expr {
		if len(row) != len(v.Rows[0]) {
			panic(sqlerr.InvalidInlineTableNumColumnsMismatch.At(row[0].Position(),
				"This row has %s, and the first has %d.", count(len(row), "value"), len(v.Rows[0])))
		}
		return b.bindAll(row, s)
	})
	columns := make([]*expr.Column, len(rows[0]))
	constant := true
	for i := range columns {
		common := b.rules().CommonWithoutStrings(expr.Map(rows, func(row []expr.Expr) *types.Type { return row[i].Type() })...)
		if common == nil {
			panic(sqlerr.InvalidInlineTableIncompatibleTypesInInlineTable.At(v.Pos, "The values of column %d have no common type.", i+1))
		}
		columns[i] = expr.NewColumn(fmt.Sprintf("col%d", i+1), common)
		for r, row := range rows {
			if expr.IsVolatile(row[i]) || len(b.pending(row[i])) > 0 {
				panic(sqlerr.InvalidInlineTableCannotEvaluateExpressionInInlineTable.At(v.Rows[r][i].Position(),
					"VALUES cannot hold `%s`.", b.titles.Format(row[i])))
			}
			row[i] = b.convert(row[i], common)
			constant = constant && expr.IsConstant(row[i])
		}
		if constant && common.IsNested() { // the values will not tell what their parts are declared as
			columns[i].Of = logical.CommonShape(common, expr.Map(rows, func(row []expr.Expr) expr.Expr { return row[i] })).Type
		}
	}
	if !constant {
		return newRelation(&logical.Expand{Input: logical.OneRow(), Columns: columns, Rows: rows}, columns)
	}
	batch := vector.NewBatch(expr.Types(columns))
	for r, row := range rows {
		for i, cell := range row {
			value, err := eval.Value(cell)
			if err != nil {
				panic(sqlerr.InvalidInlineTableFailedSQLExpressionEvaluation.At(v.Rows[r][i].Position(), "This value cannot be computed: %w", err))
			}
			batch.Columns[i].AppendValue(value)
		}
	}
	batch.Len = len(rows)
	return newRelation(&logical.Values{Columns: columns, Rows: batch}, columns)
}

func (b *binder) bindTableFunction(call *sql.Call, s *scope) *relation {
	f, err := b.findFunction(call)
	if sqlerr.UnsupportedFeature.Has(err) {
		check(err, call.Pos)
	}
	if routine := b.routines.byEntry[f]; routine != nil && routine.IsTable {
		return b.bindTableRoutine(call, f, s)
	} else if routine != nil {
		panic(sqlerr.NotATableFunction.At(call.Pos, "`%s` gives a value, not a table.", call.Name))
	}
	if err == nil && f.Kind == function.Table {
		checkArity(call, f, len(call.Args))
		if f.Params != nil { // only files have named options
			return b.bindReadFiles(call, s)
		}
		return b.bindRange(call, s)
	}
	if err != nil || f.Kind != function.Generator {
		panic(sqlerr.UnresolvableTableValuedFunction.At(call.Pos, "There is no table function `%s`.", call.Name))
	}
	generate := b.bindGenerator(call, nil, s)
	generate.Input = b.attach(logical.OneRow(), generate.Array)
	return newRelation(generate, generate.Columns)
}

func (b *binder) bindRange(call *sql.Call, s *scope) *relation {
	args := expr.Map(b.bindAll(call.Args, s), func(e expr.Expr) int64 {
		if b.rules().Implicit(e.Type(), types.BigInt) {
			if n, ok := b.constant(b.convert(e, types.BigInt), call.Pos, sqlerr.NonFoldableArgument).(int64); ok {
				return n
			}
		}
		panic(sqlerr.UnexpectedInputType.At(call.Pos, "The arguments of `range` must be BIGINT and not NULL."))
	})
	if len(args) == 1 {
		args = []int64{0, args[0]}
	}
	args = append(args, 1)
	node := &logical.Range{Column: expr.NewColumn("id", types.BigInt), Start: args[0], Step: args[2]}
	switch start, end := args[0], args[1]; {
	case node.Step == 0:
		panic(sqlerr.FailedFunctionCall.At(call.Pos, "The step of `range` cannot be 0."))
	case node.Step > 0 && start < end:
		node.Count = (uint64(end-start)-1)/uint64(node.Step) + 1
	case node.Step < 0 && start > end:
		node.Count = (uint64(start-end)-1)/uint64(-node.Step) + 1
	}
	if len(call.Args) == 4 {
		b.splitRange(node, args[3], call.Pos)
	} else if count := b.catalog.Settings().LeafPartitions(); count > 1 {
		b.splitRange(node, int64(count), call.Pos)
	}
	result := newRelation(node, []*expr.Column{node.Column})
	result.label.Name = "range"
	return result
}

func (b *binder) bindLateralView(v *sql.LateralView, f *from) *relation {
	input := newRelation(logical.OneRow(), nil)
	if v.Input != nil {
		input = b.bindFrom(v.Input, f)
	}
	generate := b.bindGenerator(v.Call, v.Columns, &scope{clause: inFrom, input: input, outer: f.outer})
	generate.Input = b.attach(input.node, generate.Array)
	generate.Outer = generate.Outer || v.Outer
	added := newRelation(nil, generate.Columns).renamed([]string{strings.ToLower(v.Name)}, nil, v.Pos) // as in Spark, even where case counts
	return &relation{node: generate, attributes: slices.Concat(input.attributes, added.attributes), label: input.label}
}
