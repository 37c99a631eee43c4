package binder

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// arguments are a call's operands and what Bind is told about them.
type arguments struct {
	exprs       []expr.Expr // a lambda's element is filled when the function binds it
	described   []function.Arg
	ignoreNulls bool
	order       []function.SortOrder
}

func (b *binder) addArgument(a *arguments, e expr.Expr, name string) {
	arg := function.Arg{Type: e.Type(), Name: name}
	_, arg.Literal = e.(*expr.Literal)
	if literal := b.fold(e); literal != nil {
		arg.Constant = true
		arg.Value = literal.Value
	}
	a.exprs = append(a.exprs, e)
	a.described = append(a.described, arg)
}

// fold returns the value of a constant, or nil. Each is computed once, however deeply it is nested.
func (b *binder) fold(e expr.Expr) *expr.Literal {
	literal, known := b.folded[e]
	if !known && expr.IsConstant(e) {
		check(b.ctx.Err(), sqlerr.Pos{})
		literal = eval.Folded(expr.MapArgs(e, func(arg expr.Expr) expr.Expr {
			if part := b.folded[arg]; part != nil {
				return part
			}
			return arg
		}))
		if len(e.Args()) > 0 {
			b.folded[e] = literal
		}
	}
	return literal
}

func (b *binder) bindArguments(call *sql.Call, f *function.Function, s *scope) *arguments {
	args := &arguments{ignoreNulls: call.Nulls == sql.IgnoreNulls}
	for i, written := range b.positional(call, f) {
		if _, isLambda := written.(*sql.Lambda); !isLambda && f.FirstLambda > 0 && i >= f.FirstLambda {
			written = &sql.Lambda{At: call.At, Body: written} // which uses none of its parameters
		}
		switch arg := written.(type) {
		case nil:
			b.addArgument(args, expr.Null(types.Null), "")
			args.described[len(args.exprs)-1].Omitted = true
		case *sql.Star:
			if f.Op == function.OpCount && arg.Qualifier == nil && arg.Except == nil && !call.Distinct {
				continue
			}
			for _, it := range b.expandStar(arg, s) {
				b.addArgument(args, it.value, it.name)
			}
		case *sql.Lambda:
			b.addLambda(args, arg, s)
		default:
			b.addArgument(args, b.bind(arg, s), fieldName(arg))
		}
	}
	checkArity(call, f, len(args.exprs))
	for _, key := range call.WithinGroup {
		b.addArgument(args, b.bind(key.Expr, s), "")
		args.order = append(args.order, function.SortOrder{Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return args
}

func checkArity(call *sql.Call, f *function.Function, got int) {
	if got >= f.MinArgs && got <= f.MaxArgs {
		return
	}
	want := fmt.Sprintf("%d to %d arguments", f.MinArgs, f.MaxArgs)
	switch f.MaxArgs {
	case f.MinArgs:
		want = count(f.MinArgs, "argument")
	case function.Many:
		want = "at least " + count(f.MinArgs, "argument")
	}
	panic(sqlerr.WrongNumArgsWithoutSuggestion.At(call.Pos, "`%s` takes %s, not %d.", call.Name, want, got).Suggest("Write %s.", f.Usage))
}

// positional puts named arguments in their positions. A skipped one is nil.
func (b *binder) positional(call *sql.Call, f *function.Function) []sql.Expr {
	var args []sql.Expr
	sawName := false
	for _, written := range call.Args {
		named, ok := written.(*sql.NamedArg)
		if !ok && sawName {
			panic(sqlerr.UnexpectedPositionalArgument.At(written.Position(), "An argument without a name follows a named one."))
		}
		if !ok {
			args = append(args, written)
			continue
		}
		sawName = true
		index := slices.IndexFunc(f.Params, func(param string) bool { return b.env.Casing.Equal(param, named.Name) })
		switch {
		case f.Params == nil:
			panic(sqlerr.NamedParametersNotSupported.At(named.Pos, "`%s` takes no named arguments.", call.Name))
		case index < 0:
			panic(sqlerr.UnrecognizedParameterName.At(named.Pos, "`%s` has no parameter `%s`.", call.Name, named.Name).
				SuggestNearest(named.Name, f.Params))
		case index < len(args) && args[index] != nil:
			panic(sqlerr.DuplicateRoutineParameterAssignment.At(named.Pos, "The parameter `%s` is given twice.", named.Name))
		}
		args = append(args, make([]sql.Expr, max(0, index+1-len(args)))...)
		args[index] = named.Value
	}
	if missing := slices.Index(args, nil); missing >= 0 && missing < f.MinArgs {
		panic(sqlerr.RequiredParameterNotFound.At(call.Pos, "`%s` needs a value for `%s`.", call.Name, f.Params[missing]))
	}
	return args
}

func (b *binder) addLambda(args *arguments, lambda *sql.Lambda, s *scope) {
	index := len(args.exprs)
	bind := func(params []*types.Type, want *types.Type) (*types.Type, error) {
		if lambda.Params != nil && len(params) != len(lambda.Params) {
			return nil, sqlerr.InvalidLambdaFunctionCallNumArgsMismatch.At(lambda.Pos, "This lambda must have %s.", count(len(params), "parameter"))
		}
		columns := expr.Map(params, func(t *types.Type) *expr.Column { return expr.NewColumn("_", t) })
		seen := map[string]bool{}
		for i, name := range lambda.Params {
			if seen[b.env.Casing.Key(name)] {
				return nil, sqlerr.InvalidLambdaFunctionCallDuplicateArgNames.At(lambda.Pos, "Two parameters are named `%s`.", name)
			}
			columns[i].Name = name
			seen[b.env.Casing.Key(name)] = true
		}
		inner := *s
		inner.params = append([]*relation{newRelation(nil, columns[:len(lambda.Params)])}, s.params...)
		body := b.bind(lambda.Body, &inner)
		if want != nil {
			if _, err := cast.New(body.Type(), want, b.castOptions()); err != nil {
				return nil, err
			}
		}
		args.exprs[index] = &expr.Lambda{Params: columns, Body: b.convert(body, want)}
		return args.exprs[index].Type(), nil
	}
	args.exprs = append(args.exprs, expr.Null(types.Null))
	args.described = append(args.described, function.Arg{Lambda: &function.LambdaArg{Arity: len(lambda.Params), Bind: bind}})
}

// withKeywords returns the entry for the names that a call gives its arguments.
func withKeywords(f *function.Function, call *sql.Call) *function.Function {
	params := make([]string, len(call.Args))
	for i, arg := range call.Args {
		if named, ok := arg.(*sql.NamedArg); ok {
			params[i] = named.Name
		}
	}
	if !slices.ContainsFunc(params, func(name string) bool { return name != "" }) {
		return f
	}
	return f.WithKeywords(params)
}
