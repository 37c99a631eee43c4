package binder

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/interrupt"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// A SQL function is inlined: its body is bound where it is called, with each parameter standing for its argument.

// maxInlined bounds the calls that functions which each call the one before twice come to.
const maxInlined = 50_000

// routineState tracks the SQL functions that are being inlined.
type routineState struct {
	byEntry map[*function.Function]*catalog.Routine
	used    []*catalog.Routine
	open    []*catalog.Routine
	inlined int
	// parameters are those of the innermost function, as long as its own text is bound.
	parameters *parameters
}

type parameters struct {
	function string
	values   map[string]expr.Expr // by the keys of their names
}

// findRoutine returns the entry for a SQL function, or nil.
func (b *binder) findRoutine(call *sql.Call, onlyTemporary bool) *function.Function {
	routine, err := b.catalog.LookupTemporaryFunction(call.Name, b.views.scope)
	if name := strings.Split(call.Name, "."); !onlyTemporary && len(name) <= 3 {
		routine, err = b.catalog.LookupFunction(b.ctx, name, b.views.scope)
	}
	check(err, call.Pos)
	if routine == nil {
		return nil
	}
	params := types.FieldNames(routine.Parameters)
	f := &function.Function{Name: catalog.SQLName(routine.Name), Params: params, MaxArgs: len(params)}
	f.Usage = f.Name + "(" + strings.Join(f.Params, ", ") + ")"
	for _, parameter := range routine.Parameters {
		if parameter.Default == "" {
			f.MinArgs++
		}
	}
	if routine.IsTable {
		f.Kind = function.Table
	}
	b.routines.byEntry[f] = routine
	return f
}

// tryParameter returns the argument for the parameter that a name starts with, or nil.
func (b *binder) tryParameter(name *sql.Name) expr.Expr {
	p := b.routines.parameters
	if p == nil {
		return nil
	}
	parts := name.Parts
	if len(parts) > 1 && strings.EqualFold(parts[0], p.function) && p.values[b.env.Casing.Key(parts[1])] != nil {
		parts = parts[1:]
	}
	value := p.values[b.env.Casing.Key(parts[0])]
	if value == nil {
		return nil
	}
	b.correlated.AddUsed(value)
	return b.fields(value, parts[1:], name.Pos)
}

func (b *binder) explicitCast(value expr.Expr, to *types.Type, pos sqlerr.Pos) expr.Expr {
	if _, isLiteral := value.(*expr.Literal); !isLiteral && value.Type().Equal(to) {
		return value
	}
	_, err := cast.New(value.Type(), to, b.castOptions())
	check(err, pos)
	return &expr.Cast{Value: value, To: to, Options: b.castOptions(), Implicit: true, Pos: pos}
}

// routineArguments returns a value of the right type for each parameter, and those of them that the call gives.
func (b *binder) routineArguments(call *sql.Call, f *function.Function, s *scope) (all, given []expr.Expr) {
	routine := b.routines.byEntry[f]
	checkPlain(call)
	for _, written := range b.positional(call, f) {
		switch written := written.(type) {
		case nil:
			given = append(given, nil)
		case *sql.Star:
			given = append(given, expr.Map(b.expandStar(written, s), func(it item) expr.Expr { return it.value })...)
		default:
			given = append(given, b.bind(written, s))
		}
	}
	checkArity(call, f, len(given))
	// As in Spark, an argument is cast in the function's mode, and not in the caller's.
	b.inside(routine.View, func() {
		for i, parameter := range routine.Parameters {
			if i < len(given) && given[i] != nil {
				all = append(all, b.explicitCast(given[i], parameter.Type, call.Pos))
				continue
			}
			all = append(all, b.defaultValue(parameter, call.Pos))
			if filled, ok := all[i].(*expr.Cast); ok && i < len(given) {
				given[i] = filled.Value
			}
		}
	})
	return all, slices.DeleteFunc(given, func(arg expr.Expr) bool { return arg == nil })
}

// inRoutine calls bind in the surroundings of a function's body. The subqueries in its arguments stay those of the caller.
func (b *binder) inRoutine(routine *catalog.Routine, args []expr.Expr, pos sqlerr.Pos, bind func()) {
	switch b.routines.inlined++; {
	case slices.Contains(b.routines.open, routine):
		panic(sqlerr.CyclicFunctionReference.At(pos, "The function %s calls itself.", catalog.Quote(routine.Name)))
	case len(b.routines.open) >= maxViewDepth || b.routines.inlined > maxInlined:
		panic(sqlerr.FailedToParseTooComplex.At(pos, "Functions are nested more than %d deep, or come to more than %d calls.",
			maxViewDepth, maxInlined))
	}
	b.definedValues = append(b.definedValues, routine)
	if !slices.Contains(b.routines.used, routine) {
		b.routines.used = append(b.routines.used, routine)
	}
	if routine.Temporary {
		b.temporaries = append(b.temporaries, "the temporary function "+catalog.Quote(routine.Name))
	}
	callers := b.subqueries
	b.subqueries = map[*expr.Column]*logical.Join{}
	b.routines.open = append(b.routines.open, routine)
	b.inside(routine.View, func() {
		b.routines.parameters = b.newParameters(routine.Name, routine.Parameters, args)
		bind()
	})
	b.routines.open = b.routines.open[:len(b.routines.open)-1]
	maps.Copy(callers, b.subqueries)
	b.subqueries = callers
}

func (b *binder) newParameters(function []string, declared []types.Field, args []expr.Expr) *parameters {
	p := &parameters{function: function[len(function)-1], values: map[string]expr.Expr{}}
	for i, parameter := range declared {
		p.values[b.env.Casing.Key(parameter.Name)] = args[i]
	}
	return p
}

// scalarBody returns a body as an expression. A query of one value without FROM is that value.
func scalarBody(body sql.Node) sql.Expr {
	q, isQuery := body.(*sql.Query)
	if !isQuery {
		return body.(sql.Expr)
	}
	if block, ok := q.Body.(*sql.Select); ok && q.IsBare() && len(block.Items) == 1 && block.From == nil && block.Where == nil &&
		block.GroupBy == nil && block.Having == nil && !sql.Has[*sql.Star](block) {
		return block.Items[0]
	}
	return &sql.Subquery{At: q.At, Query: q}
}

func bodyOf(routine *catalog.Routine) sql.Expr {
	if routine.IsQuery {
		return scalarBody(routine.View.Query)
	}
	return routine.Expr
}

// bindRoutine inlines a scalar function, or if negated is set its negation, for which an IN (subquery) needs another join.
func (b *binder) bindRoutine(call *sql.Call, f *function.Function, s *scope, negated bool) expr.Expr {
	routine := b.routines.byEntry[f]
	args, given := b.routineArguments(call, f, s)
	// An argument that is random or large is computed once, unless a subquery needs it.
	var lets []logical.Definition
	values := expr.Map(args, func(arg expr.Expr) expr.Expr {
		if expr.IsVolatile(arg) || expr.Size(arg) > largestRepeated && !expr.IsConstant(arg) {
			return logical.AsColumn(arg, "argument", &lets)
		}
		return arg
	})
	var body expr.Expr
	var joins []*logical.Join
	b.inRoutine(routine, values, call.Pos, func() {
		body = b.explicitCast(b.bindSigned(bodyOf(routine), negated, &scope{clause: inFunction}), routine.ReturnType(), call.Pos)
		joins = slices.Collect(maps.Values(b.subqueries))
	})
	if len(joins) > 0 && len(s.params) > 0 {
		panic(sqlerr.UnsupportedSubqueryExpressionCategoryHigherOrderFunction.At(call.Pos,
			"A function with a subquery cannot stand in a lambda."))
	}
	for _, let := range lets {
		for _, join := range joins {
			passArgument(join, let, call.Pos)
		}
		body = &expr.Let{Value: let.Value, In: &expr.Lambda{Params: []*expr.Column{let.Column}, Body: body}}
	}
	// The call needs a node of its own to carry its name.
	body = &expr.Cast{Value: body, To: body.Type(), Options: b.castOptions(), Implicit: true}
	title := f.Name + "(" + b.titles.List(given) + ")"
	if negated {
		title = "(NOT " + title + ")"
	}
	b.titles.Spelled[body] = shortened(title)
	return body
}

// passArgument writes an argument out in a subquery that reads its parameter.
func passArgument(join *logical.Join, argument logical.Definition, pos sqlerr.Pos) {
	value := map[*expr.Column]expr.Expr{argument.Column: argument.Value}
	pass := func(e expr.Expr) expr.Expr {
		passed := expr.Substitute(e, value)
		if passed != e && expr.IsVolatile(argument.Value) {
			panic(unsupported(pos, "a random argument to a function that has a subquery").Suggest("Compute it in a subquery of FROM."))
		}
		return passed
	}
	join.Conditions = expr.Map(join.Conditions, pass)
	right := join.Inputs[logical.Right]
	join.Inputs[logical.Right] = logical.BottomUp(right, func(n logical.Node) logical.Node { return logical.MapExprs(n, pass) })
}

// negatedRoutine returns the call under a NOT, if its function's body is made from IN (subquery).
func (b *binder) negatedRoutine(e *sql.Call) (*sql.Call, *function.Function) {
	operand, opposite := signed(e)
	if call, ok := operand.(*sql.Call); ok && opposite && !call.Operator && call.Over == nil {
		f := b.resolveFunction(call)
		if routine := b.routines.byEntry[f]; routine != nil && routine.ReturnType().Kind == types.KindBoolean && holdsInQuery(bodyOf(routine)) {
			return call, f
		}
	}
	return nil, nil
}

// bindTableRoutine inlines a table function.
func (b *binder) bindTableRoutine(call *sql.Call, f *function.Function, s *scope) *relation {
	routine := b.routines.byEntry[f]
	args, _ := b.routineArguments(call, f, s)
	for i, arg := range args {
		switch {
		case len(b.pending(arg)) > 0:
			panic(unsupported(call.Pos, "a correlated subquery as the argument of a table function"))
		case expr.IsVolatile(arg) && len(expr.Used(arg)) > 0:
			panic(sqlerr.UnsupportedSubqueryExpressionCategoryNonDeterministicLateralSubqueries.At(call.Pos,
				"An argument that reads an outer column cannot be random."))
		case expr.IsVolatile(arg):
			var definitions []logical.Definition
			drawn := logical.AsColumn(arg, "argument", &definitions)
			args[i] = b.subplanValue(logical.Plan{Root: logical.Define(logical.OneRow(), definitions...), Columns: []*expr.Column{drawn}})
		}
	}
	var result *relation
	b.inRoutine(routine, args, call.Pos, func() {
		body := b.bindQuery(routine.View.Query, nil)
		result = body.over(b.returned(body.plan(), routine.Returns, call.Pos))
	})
	name := routine.Name[len(routine.Name)-1:]
	result.label.Name = name[0]
	return result.renamed(name, types.FieldNames(routine.Returns), call.Pos)
}

// returned casts the columns of a table function's body to those that it declares.
func (b *binder) returned(body logical.Plan, declared []types.Field, pos sqlerr.Pos) logical.Plan {
	if len(body.Columns) != len(declared) {
		panic(sqlerr.UserDefinedFunctionsReturnColumnCountMismatch.At(pos, "The function declares %s, but its query has %d.",
			count(len(declared), "column"), len(body.Columns)))
	}
	var definitions []logical.Definition
	columns := make([]*expr.Column, len(declared))
	for i, field := range declared {
		columns[i] = logical.AsColumn(b.explicitCast(body.Columns[i], field.Type, pos), field.Name, &definitions)
	}
	return logical.Plan{Root: logical.Define(body.Root, definitions...), Columns: columns}
}

// BindFunction checks the defaults and the body of a new function, and fills in what it returns if that is not declared.
func (e Environment) BindFunction(ctx context.Context, create *sql.CreateFunction, f *catalog.Function) (*Bound, error) {
	return interrupt.Do(ctx, func() (*Bound, error) {
		b := e.newBinder(ctx)
		for _, parameter := range f.Parameters {
			b.defaultValue(parameter, create.Pos)
		}
		columns := expr.Map(f.Parameters, expr.ColumnOf)
		b.routines.parameters = b.newParameters(create.Name, f.Parameters, expr.List(columns))
		if !f.IsTable {
			body := b.bind(scalarBody(create.Body), &scope{clause: inFunction})
			if f.Returns == nil {
				f.Returns = catalog.Columns{{Type: body.Type()}}
			}
			b.explicitCast(body, f.ReturnType(), create.Body.Position())
			return b.bound(), nil
		}
		body := b.bindQuery(create.Body.(*sql.Query), nil)
		if f.Returns == nil {
			f.Returns = body.fields()
		}
		b.returned(body.plan(), f.Returns, create.Body.Position())
		return b.bound(), nil
	})
}
