package binder

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

func (b *binder) bindQuery(q *sql.Query, outer *scope) *relation {
	check(b.ctx.Err(), q.Pos)
	defer func(visible *cte) { b.ctes = visible }(b.ctes)
	b.defineCTEs(q, outer)

	var result *relation
	if selection, ok := unbracketed(q.Body).(*sql.Select); ok {
		result = b.bindSelect(selection, q, outer)
	} else {
		result = b.bindBody(q.Body, outer)
		if q.Arranges() {
			result = b.bindBlock(selectAll(q.At), result, q, outer)
		}
	}
	if q.Limit != nil || q.LimitAll {
		b.liftRowLimit(result.node)
	}
	if q.Limit != nil || q.Offset != nil {
		result.node = &logical.Limit{Input: result.node, Count: b.rowCount(q.Limit, logical.NoLimit), Offset: b.rowCount(q.Offset, 0)}
	}
	return result
}

// unbracketed returns a body without the brackets that hold nothing else.
func unbracketed(body sql.Body) sql.Body {
	if q, ok := body.(*sql.Query); ok && q.IsBare() {
		return unbracketed(q.Body)
	}
	return body
}

func (b *binder) rowCount(written sql.Expr, absent int64) int64 {
	if written == nil {
		return absent
	}
	pos := written.Position()
	switch n, ok := b.constant(b.bind(written, &scope{clause: inLimit}), pos, sqlerr.InvalidLimitLikeExpressionIsUnfoldable).(int32); {
	case !ok:
		panic(sqlerr.InvalidLimitLikeExpressionDataType.At(pos, "LIMIT and OFFSET take an INT that is not NULL."))
	case n < 0:
		panic(sqlerr.InvalidLimitLikeExpressionIsNegative.At(pos, "LIMIT and OFFSET cannot be negative."))
	default:
		return int64(n)
	}
}

func (b *binder) bindBody(body sql.Body, outer *scope) *relation {
	switch body := body.(type) {
	case *sql.Query:
		return b.bindQuery(body, outer)
	case *sql.Select:
		return b.bindSelect(body, &sql.Query{}, outer)
	}
	op := body.(*sql.SetOp)
	left, right := b.bindBody(op.Left, outer), b.bindBody(op.Right, outer)
	sides := b.alignColumns(left.plan(), right.plan(), op.Pos)
	if op.Kind != sql.Union || !op.All {
		checkComparable(sides[0].Columns, op.Pos)
	}
	if op.Kind != sql.Union && op.All {
		b.noteCountedSets(left, op.Pos)
		b.noteCountedSets(right, op.Pos)
	}
	if op.Kind != sql.Union {
		return left.over(compareSets(sides, op))
	}
	left.label = logical.Label{}
	return left.over(union(sides, op.All))
}
