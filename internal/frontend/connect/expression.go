package connect

import (
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (t *translator) exprs(all []*pb.Expression) []sql.Expr { return expr.Map(all, t.expr) }

func (t *translator) expr(e *pb.Expression) sql.Expr {
	if src := t.site(e.GetCommon().GetOrigin()); src != nil {
		defer t.moveTo(sql.At{Pos: sql.Pos{Source: src}})()
	}
	switch e := e.GetExprType().(type) {
	case *pb.Expression_Literal_:
		return t.literal(e.Literal)
	case *pb.Expression_UnresolvedAttribute_:
		return t.attribute(e.UnresolvedAttribute)
	case *pb.Expression_UnresolvedStar_:
		return t.star(e.UnresolvedStar)
	case *pb.Expression_UnresolvedFunction_:
		return t.function(e.UnresolvedFunction.FunctionName, t.arguments(e.UnresolvedFunction.Arguments), e.UnresolvedFunction.IsDistinct)
	case *pb.Expression_CallFunction:
		return t.function(strings.Join(splitName(e.CallFunction.FunctionName), "."), t.arguments(e.CallFunction.Arguments), false)
	case *pb.Expression_ExpressionString_:
		return t.parseExpr(e.ExpressionString.Expression)
	case *pb.Expression_Alias_:
		return t.alias(e.Alias)
	case *pb.Expression_Cast_:
		return t.cast(e.Cast)
	case *pb.Expression_SortOrder_:
		return t.expr(e.SortOrder.Child)
	case *pb.Expression_DirectShufflePartitionId:
		return t.expr(e.DirectShufflePartitionId.Child)
	case *pb.Expression_LambdaFunction_:
		name := func(v *pb.Expression_UnresolvedNamedLambdaVariable) string { return strings.Join(v.NameParts, ".") }
		return &sql.Lambda{At: t.at, Params: expr.Map(e.LambdaFunction.Arguments, name), Body: t.expr(e.LambdaFunction.Function)}
	case *pb.Expression_UnresolvedNamedLambdaVariable_:
		return t.column(strings.Join(e.UnresolvedNamedLambdaVariable.NameParts, "."))
	case *pb.Expression_Window_:
		return t.window(e.Window)
	case *pb.Expression_UnresolvedExtractValue_:
		return &sql.Index{At: t.at, Value: t.expr(e.UnresolvedExtractValue.Child), Key: t.expr(e.UnresolvedExtractValue.Extraction)}
	case *pb.Expression_UpdateFields_:
		update := &sql.UpdateField{At: t.at, Value: t.expr(e.UpdateFields.StructExpression), Path: splitName(e.UpdateFields.FieldName)}
		if e.UpdateFields.ValueExpression != nil {
			update.New = t.expr(e.UpdateFields.ValueExpression)
		}
		return update
	case *pb.Expression_NamedArgumentExpression:
		return &sql.NamedArg{At: t.at, Name: e.NamedArgumentExpression.Key, Value: t.expr(e.NamedArgumentExpression.Value)}
	case *pb.Expression_SubqueryExpression:
		return t.subquery(e.SubqueryExpression)
	case *pb.Expression_CommonInlineUserDefinedFunction:
		return t.pythonCall(e.CommonInlineUserDefinedFunction)
	}
	panic(refusal("expression", e, "expr_type"))
}

func alias(value sql.Expr, name string) *sql.Alias {
	return &sql.Alias{At: sql.At{Pos: value.Position()}, Value: value, Names: []string{name}}
}

func (t *translator) alias(a *pb.Expression_Alias) *sql.Alias {
	if len(a.GetName()) == 0 {
		panic(invalid("An alias has no name."))
	}
	aliased := &sql.Alias{At: t.at, Value: unaliased(t.expr(a.Expr)), Names: a.Name}
	if a.Metadata != nil {
		aliased.Metadata = new(metadataOf(*a.Metadata))
	}
	return aliased
}

func unaliased(e sql.Expr) sql.Expr {
	if a, ok := e.(*sql.Alias); ok {
		return a.Value
	}
	return e
}

func (t *translator) cast(c *pb.Expression_Cast) sql.Expr {
	converted := &sql.Cast{At: t.at, Value: t.expr(c.Expr), Try: c.EvalMode == pb.Expression_Cast_EVAL_MODE_TRY}
	if c.EvalMode != pb.Expression_Cast_EVAL_MODE_UNSPECIFIED && !converted.Try {
		panic(sqlerr.Unsupported("a cast with a mode of its own"))
	}
	if c.GetType() != nil {
		converted.Type = t.dataType(c.GetType())
	} else {
		converted.Type = t.parseType(c.GetTypeStr())
	}
	return converted
}

// parseExpr reads the text of expr() or selectExpr, which may be `*` or end in an alias.
func (t *translator) parseExpr(written string) sql.Expr {
	const prefix = "SELECT "
	src := t.source(prefix + written)
	src.ColumnsBefore = -len(prefix)
	q := must(t.dialect().ParseQuery(src))
	if s, ok := q.Body.(*sql.Select); ok && q.IsBare() && len(s.Items) == 1 && !s.Distinct && s.Hints == nil &&
		s.From == nil && s.Where == nil && s.GroupBy == nil && s.Having == nil && s.Windows == nil {
		t.seedDraws(q)
		return s.Items[0]
	}
	panic(sqlerr.ParseSyntaxError.At(t.at.Pos, "`%s` is not one expression.", written))
}

func (t *translator) sortKeys(orders []*pb.Expression_SortOrder) []sql.SortKey {
	return expr.Map(orders, func(o *pb.Expression_SortOrder) sql.SortKey {
		key := sql.SortKey{Expr: unaliased(t.expr(o.Child)), Descending: o.Direction == pb.Expression_SortOrder_SORT_DIRECTION_DESCENDING}
		isUnspecified := o.NullOrdering == pb.Expression_SortOrder_SORT_NULLS_UNSPECIFIED
		key.NullsFirst = o.NullOrdering == pb.Expression_SortOrder_SORT_NULLS_FIRST || isUnspecified && !key.Descending
		return key
	})
}

func (t *translator) window(w *pb.Expression_Window) sql.Expr {
	spec := &sql.WindowSpec{At: t.at}
	if len(w.PartitionSpec) > 0 {
		spec.PartitionBy = t.arguments(w.PartitionSpec)
	}
	if len(w.OrderSpec) > 0 {
		spec.OrderBy = t.sortKeys(w.OrderSpec)
	}
	if f := w.FrameSpec; f != nil {
		spec.Frame = &sql.Frame{
			Rows:  f.FrameType == pb.Expression_Window_WindowFrame_FRAME_TYPE_ROW,
			Start: t.frameBound(f.Lower, sql.UnboundedPreceding), End: t.frameBound(f.Upper, sql.UnboundedFollowing),
		}
	}
	over := t.expr(w.WindowFunction)
	windowed, ok := over.(*sql.Call)
	if !ok || windowed.Over != nil {
		panic(sqlerr.UnsupportedExprForWindow.At(t.at.Pos, "`%s` cannot be used with over().", sql.FormatExpr(over)))
	}
	windowed.Over = spec
	return windowed
}

// frameBound gives a negative distance as one that follows, as Spark's column names show it.
func (t *translator) frameBound(b *pb.Expression_Window_WindowFrame_FrameBoundary, unbounded sql.BoundKind) sql.FrameBound {
	switch {
	case b.GetCurrentRow():
		return sql.FrameBound{Kind: sql.CurrentRow}
	case b.GetValue() == nil:
		return sql.FrameBound{Kind: unbounded}
	}
	offset := t.expr(b.GetValue())
	if l, ok := offset.(*sql.Literal); ok && l.Type.Kind == types.KindBigInt && int64(int32(l.Value.(int64))) == l.Value {
		offset = integer(int(l.Value.(int64))) // which a date takes too
	}
	return sql.FrameBound{Kind: sql.Following, Offset: offset}
}

func (t *translator) subquery(s *pb.SubqueryExpression) sql.Expr {
	referenced := t.references[s.PlanId]
	if referenced == nil {
		panic(invalid("A subquery refers to a plan that was not sent."))
	}
	q := queryOf(t.relation(referenced))
	switch s.SubqueryType {
	case pb.SubqueryExpression_SUBQUERY_TYPE_SCALAR:
		return &sql.Subquery{At: t.at, Query: q}
	case pb.SubqueryExpression_SUBQUERY_TYPE_EXISTS:
		return &sql.Exists{At: t.at, Query: q}
	case pb.SubqueryExpression_SUBQUERY_TYPE_IN:
		values := t.exprs(s.InSubqueryValues)
		if len(values) == 1 {
			return &sql.In{At: t.at, Value: values[0], Query: q}
		}
		return &sql.In{At: t.at, Value: &sql.Row{At: t.at, Items: values}, Query: q}
	default:
		panic(sqlerr.Unsupported("a DataFrame as the argument of a table function"))
	}
}
