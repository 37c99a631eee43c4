package binder

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/sql"
)

// apply calls a built-in function on expressions that are already bound.
func (b *binder) apply(name string, pos sqlerr.Pos, operands ...expr.Expr) expr.Expr {
	var args arguments
	for _, operand := range operands {
		b.addArgument(&args, operand, "")
	}
	return b.newCall(library.Lookup(name), name, &args, pos)
}

// newCall binds f, which the query calls name.
func (b *binder) newCall(f *function.Function, name string, args *arguments, pos sqlerr.Pos) *expr.Call {
	check(b.ctx.Err(), pos)
	description := &function.Call{Name: name, Args: args.described, Env: b.env, IgnoreNulls: args.ignoreNulls, Order: args.order}
	call, err := expr.NewCall(f, description, func() []expr.Expr { return slices.Clone(args.exprs) }, pos)
	if err != nil && f.FirstLambda == 0 {
		args.checkNoLambda(name, pos)
	}
	check(err, pos)
	if call.Bound.NewLambdaKernel == nil {
		args.checkNoLambda(name, pos)
	}
	if args.ignoreNulls && !call.Bound.TookIgnoreNulls {
		panic(unexpectedSyntax(name, "IGNORE NULLS", pos))
	}
	if args.order != nil && !call.Bound.TookOrder {
		panic(unexpectedSyntax(name, "WITHIN GROUP", pos))
	}
	return call
}

func (a *arguments) checkNoLambda(name string, pos sqlerr.Pos) {
	if slices.ContainsFunc(a.described, func(arg function.Arg) bool { return arg.Lambda != nil }) {
		panic(sqlerr.InvalidLambdaFunctionCallNonHigherOrderFunction.At(pos, "`%s` takes no lambda.", name))
	}
}

func unexpectedSyntax(name, syntax string, pos sqlerr.Pos) *sqlerr.Error {
	return sqlerr.InvalidSQLSyntaxFunctionWithUnsupportedSyntax.At(pos, "`%s` does not take %s.", name, syntax)
}

// findFunction resolves a call. An operator is always the built-in one, whatever the session defines.
func (b *binder) findFunction(call *sql.Call) (*function.Function, error) {
	if call.Operator {
		return library.Builtins{}.Resolve(call.Name)
	}
	if own, ok := call.Function.(*function.Function); ok {
		return own, nil
	}
	if f := b.findRoutine(call, true); f != nil {
		return f, nil
	}
	f, err := b.functions.Resolve(call.Name)
	if err == nil && f.IsUsers {
		b.definedValues = append(b.definedValues, f)
	}
	if sqlerr.UnresolvedRoutine.Has(err) {
		if stored := b.findRoutine(call, false); stored != nil {
			return stored, nil
		}
		if f := b.databricksFunction(call); f != nil {
			return f, nil
		}
	}
	return f, err
}

func (b *binder) resolveFunction(call *sql.Call) *function.Function {
	f, err := b.findFunction(call)
	check(err, call.Pos)
	if f.WithKeywords != nil {
		f = withKeywords(f, call)
	}
	if f.Kind == function.Table {
		class := sqlerr.UnresolvedRoutine
		if b.routines.byEntry[f] != nil {
			class = sqlerr.NotAScalarFunction
		}
		panic(class.At(call.Pos, "`%s` is a table function, so it can stand only in FROM.", call.Name))
	}
	return f
}

func (b *binder) bindCall(call *sql.Call, s *scope) expr.Expr {
	f := b.resolveFunction(call)
	switch {
	case call.Over != nil:
		return b.bindWindow(call, f, s)
	case f.Kind == function.Window:
		panic(sqlerr.WindowFunctionWithoutOverClause.At(call.Pos, "`%s` needs an OVER clause.", call.Name))
	case f.Kind == function.Aggregate:
		return b.bindAggregate(call, f, s)
	}
	checkPlain(call)
	if inner, routine := b.negatedRoutine(call); inner != nil {
		return b.bindRoutine(inner, routine, s, true)
	}
	switch {
	case b.routines.byEntry[f] != nil:
		return b.bindRoutine(call, f, s, false)
	case f.Op == function.OpTimeWindow:
		return b.bindTimeWindow(call, s)
	case f.Op == function.OpSessionWindow:
		return b.bindSessionWindow(call, f, s)
	case f.Op == function.OpInputFileName || f.Op == function.OpInputBlockStart || f.Op == function.OpInputBlockLength:
		return b.bindInputFile(call, f, s)
	case f.Op == function.OpGrouping || f.Op == function.OpGroupingID:
		return b.bindGrouping(call, f, s)
	case f.Kind == function.Generator:
		panic(misplacedGenerator(call, s))
	case holdsInQuery(call):
		return b.bindSigned(call, false, s)
	case call.Seed != nil && f.SeedArg == len(call.Args)+1:
		return b.bindSeeded(call, s)
	}
	args := b.bindArguments(call, f, s)
	if f.Op.IsComparison() {
		args.checkNoLambda(call.Name, call.Pos)
		return b.compare(call.Name, call.Pos, args.exprs...)
	}
	if rewritten := b.rewrite(call, f, args, s); rewritten != nil {
		return rewritten
	}
	bound := b.newCall(f, call.Name, args, call.Pos)
	bound.Operator = call.Operator
	if takesLambda(f, bound) {
		b.noteLambdaCall(call, s)
	}
	if f.Op == function.OpStruct {
		b.spellStruct(call, bound, s)
	}
	return b.inPartition(bound, s)
}

// bindSeeded makes a call's Seed its last argument, which the name of the column does not show.
func (b *binder) bindSeeded(call *sql.Call, s *scope) expr.Expr {
	partitions := b.partitions
	b.partitions = nil // no one can expect Spark's values from a seed that they have not chosen
	bound := b.bindCall(&sql.Call{At: call.At, Name: call.Name, Args: append(slices.Clip(call.Args), call.Seed)}, s)
	b.partitions = partitions
	if seeded, ok := bound.(*expr.Call); ok {
		written := *seeded
		written.Operands = seeded.Operands[:len(call.Args)]
		b.titles.Spelled[bound] = shortened(b.titles.Format(&written))
	}
	return bound
}

// checkPlain refuses the clauses that only an aggregate takes.
func checkPlain(call *sql.Call) {
	switch {
	case call.Distinct:
		panic(unexpectedSyntax(call.Name, "DISTINCT", call.Pos))
	case call.Filter != nil:
		panic(unexpectedSyntax(call.Name, "FILTER", call.Pos))
	case call.WithinGroup != nil:
		panic(unexpectedSyntax(call.Name, "WITHIN GROUP", call.Pos))
	case call.Nulls == sql.IgnoreNulls && call.Over == nil:
		panic(unexpectedSyntax(call.Name, "IGNORE NULLS", call.Pos))
	}
}
