package logical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/nullability"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Fields returns the columns of a bound query's result, marked NotNull where Spark's schema would be.
func (q *Query) Fields() []types.Field {
	s := shapes{query: q, columns: map[*expr.Column]nullability.Shape{}}
	for _, index := range q.Live() {
		s.add(q.At(index).Root)
	}
	fields := make([]types.Field, len(q.Columns))
	for i, c := range q.Columns {
		shape := s.of(c)
		fields[i] = types.Field{Name: q.Names[i], Type: shape.Type, NotNull: shape.NotNull, Metadata: c.Metadata}
	}
	return fields
}

// CommonShape returns that of a column which has the values of some constants.
func CommonShape(t *types.Type, constants []expr.Expr) nullability.Shape {
	s := shapes{columns: map[*expr.Column]nullability.Shape{}}
	return nullability.Either(t, expr.Map(constants, s.ofChoice)...)
}

// shapes follows where NULLs can be through a plan.
type shapes struct {
	query   *Query
	columns map[*expr.Column]nullability.Shape
}

func (s shapes) add(n Node) {
	for _, input := range Inputs(n) {
		s.add(input)
	}
	switch n := n.(type) {
	case *Join:
		s.pad(n)
		s.intersect(n)
	case *Generate:
		array := s.of(n.Array)
		for i, c := range n.Columns {
			s.columns[c] = nullability.Column(array, i, n.Outer)
		}
		return
	}
	for i, c := range Defined(n) {
		s.columns[c] = s.defined(n, i, c.Of)
	}
}

// pad notes the NULLs that an outer join adds.
func (s shapes) pad(j *Join) {
	for side := range Side(2) {
		if j.Kind.Preserves(side.Other()) && !j.Kind.IsTest() {
			for _, padded := range Output(j.Inputs[side]) {
				s.columns[padded] = s.of(padded).OrNull()
			}
		}
	}
}

// intersect notes that INTERSECT gives a NULL only if both sides have one.
func (s shapes) intersect(j *Join) {
	if !j.Sets || j.Kind != Semi {
		return
	}
	for _, equal := range j.Conditions {
		sides := equal.Args()
		if left, ok := sides[0].(*expr.Column); ok && s.of(sides[1]).NotNull {
			s.columns[left] = s.of(left).If(true)
		}
	}
}

// defined returns the shape of the i-th column that n defines.
func (s shapes) defined(n Node, i int, t *types.Type) nullability.Shape {
	switch n := n.(type) {
	case *Scan:
		declared := nullability.Shape{Type: t, NotNull: n.Table.Schema()[n.Ordinals[i]].NotNull}
		if _, isFiles := n.Table.(source.Traceable); isFiles {
			return nullability.Unknown(t).If(declared.NotNull)
		}
		return declared
	case *Values:
		return nullability.Shape{Type: t, NotNull: !vector.AnyMark(n.Rows.Columns[i].Nulls)}
	case *Range:
		return nullability.Full(t)
	case *Join:
		return nullability.Either(t, expr.Map(n.Conditions, s.of)...)
	case *Shared:
		return s.of(s.query.Subplans[n.Subplan].Columns[n.Ordinals[i]])
	case *Project:
		return s.of(n.Definitions[i].Value)
	case *Aggregate:
		return s.of(n.Calls[i].Call)
	case *Window:
		return s.of(n.Functions[i].Call)
	case *Expand:
		return nullability.Either(t, expr.Map(n.Rows, func(row []expr.Expr) nullability.Shape { return s.ofChoice(row[i]) })...)
	case *Union:
		return nullability.Either(t, expr.Map(n.Branches, func(branch Plan) nullability.Shape { return s.of(branch.Columns[i]) })...)
	case *Transform:
		return nullability.Shape{Type: t}
	}
	return nullability.Unknown(t)
}

func (s shapes) of(e expr.Expr) nullability.Shape {
	switch e := e.(type) {
	case *expr.Column:
		if shape, known := s.columns[e]; known {
			return shape
		}
	case *expr.Literal:
		return nullability.Unknown(e.Of).If(e.Value != nil)
	case *expr.Deferred:
		return s.of(s.query.Subplans[e.Subplan].Columns[0]).OrNull()
	case *expr.Cast:
		if e.Implicit {
			return nullability.Converted(s.of(e.Value), e.To)
		}
		return nullability.Cast(s.of(e.Value), e.To, e.Options.Try)
	case *expr.Logic:
		return nullability.Either(types.Boolean, expr.Map(e.Terms, s.of)...)
	case *expr.Case:
		if e.PassesNull {
			return s.of(e.Parts[2]).If(s.of(e.Parts[0].Args()[0]).NotNull)
		}
		return nullability.Either(e.Type(), expr.Map(e.Results(), s.ofChoice)...)
	case *expr.Coalesce:
		values := expr.Map(e.Values, s.ofChoice)
		return nullability.Either(e.Type(), values...).If(slices.ContainsFunc(values, func(v nullability.Shape) bool { return v.NotNull }))
	case *expr.Let:
		return s.ofBody(e.In, s.of(e.Value))
	case *expr.Call:
		return s.ofCall(e)
	}
	return nullability.Unknown(e.Type())
}

// ofChoice is of for one of several values. A NULL among them has been given their type, but has no parts.
func (s shapes) ofChoice(e expr.Expr) nullability.Shape {
	if literal, ok := e.(*expr.Literal); ok && literal.Value == nil {
		return nullability.Full(literal.Of).OrNull()
	}
	return s.of(e)
}

func (s shapes) ofBody(lambda *expr.Lambda, params ...nullability.Shape) nullability.Shape {
	for i, param := range lambda.Params {
		s.columns[param] = nullability.Either(param.Of, params[i])
	}
	return s.of(lambda.Body)
}

func (s shapes) ofCall(e *expr.Call) nullability.Shape {
	call := nullability.Call{Function: e.Function, Bound: e.Bound, NonANSI: e.Env.NonANSI, Args: make([]nullability.Shape, len(e.Operands))}
	for i, operand := range e.Operands {
		if _, isLambda := operand.(*expr.Lambda); !isLambda {
			call.Args[i] = s.ofChoice(operand)
		}
	}
	if len(e.Operands) == 2 {
		call.Index = writtenInteger(e.Operands[1])
		if array, ok := e.Operands[0].(*expr.Call); ok && array.Op() == function.OpArray {
			call.Listed = expr.Map(array.Operands, s.ofLeaf)
		}
	}
	call.Lambda = func(arg int, params ...nullability.Shape) nullability.Shape {
		return s.ofBody(e.Operands[arg].(*expr.Lambda), params...)
	}
	return call.Result()
}

// ofLeaf is of for an expression that has been followed once already. Doing that again in full would double the work at each level.
func (s shapes) ofLeaf(e expr.Expr) nullability.Shape {
	if len(e.Args()) > 0 {
		return nullability.Shape{Type: e.Type()}
	}
	return s.of(e)
}

func writtenInteger(e expr.Expr) *int {
	if widened, ok := e.(*expr.Cast); ok && widened.Implicit {
		e = widened.Value
	}
	if literal, ok := e.(*expr.Literal); ok && literal.Of.IsIntegral() && literal.Value != nil {
		n, _ := vector.AsInt64(literal.Value)
		return new(int(n))
	}
	return nil
}
