package connect

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

func (t *translator) filter(r *pb.Filter) sql.Relation {
	input := t.relation(r.Input)
	condition := t.expr(r.Condition)
	grouping, isDerived := input.Input.(*sql.Derived)
	if isDerived && r.Input.GetAggregate().GetGroupType() == pb.Aggregate_GROUP_TYPE_GROUPBY && hasAggregate(condition) {
		if s, ok := grouping.Query.Body.(*sql.Select); ok && input.Kind == sql.StepSource { // a cache has the rows of all groups
			s.Having = condition
			return input
		}
	}
	return t.step(sql.StepFilter, input, condition)
}

func (t *translator) sort(r *pb.Sort) sql.Relation {
	input := t.relation(r.Input)
	step := t.step(sql.StepSortWithin, input)
	if step.Keys = t.sortKeys(r.Order); r.GetIsGlobal() {
		step.Kind = sql.StepSort
	}
	for i, key := range step.Keys {
		if l, ok := key.Expr.(*sql.Literal); ok && l.Type.Equal(types.Int) && l.Value != nil {
			step.Keys[i].Expr = t.sortColumn(input, int(l.Value.(int32)))
		}
	}
	grouping, isDerived := input.Input.(*sql.Derived)
	if isDerived && r.Input.GetAggregate() != nil && slices.ContainsFunc(step.Keys, func(k sql.SortKey) bool { return hasAggregate(k.Expr) }) {
		grouping.Query.OrderBy = step.Keys // only there can an aggregate still be computed
		return input
	}
	return step
}

// sortColumn returns the column that a sort means by lit(position).
func (t *translator) sortColumn(input sql.Relation, position int) sql.Expr {
	columns := allColumns(t.fields(input))
	if position < 1 || position > len(columns) {
		panic(sqlerr.OrderByPosOutOfRange.At(t.at.Pos, "There is no column %d to sort by: the DataFrame has %d.", position, len(columns)))
	}
	return columns[position-1]
}

func (t *translator) tail(r *pb.Tail) sql.Relation {
	if r.Limit < 0 {
		panic(sqlerr.InvalidLimitLikeExpressionIsNegative.At(t.at.Pos, "tail cannot take a negative number."))
	}
	st := t.prepare(queryOf(t.relation(r.Input)), expr.Params{})
	rows := vector.NewBatch(typesOf(st.Fields))
	trim := func() {
		last := vector.NewBatch(typesOf(st.Fields))
		last.AppendRange(rows, max(0, rows.Len-int(r.Limit)), rows.Len)
		rows = last
		checkCollected(rows)
	}
	t.run(st, func(b *vector.Batch) {
		rows.AppendRange(b, 0, b.Len)
		if rows.Len > 2*int(r.Limit) || rows.Used() > 2*maxCollectedBytes {
			trim()
		}
	})
	trim()
	return t.table(st.Fields, rows)
}

func (t *translator) deduplicate(r *pb.Deduplicate) sql.Relation {
	if r.GetWithinWatermark() {
		panic(sqlerr.Unsupported("streaming (dropDuplicatesWithinWatermark)"))
	}
	input := t.relation(r.Input)
	if len(r.ColumnNames) == 0 && !r.GetAllColumnsAsKeys() {
		return t.limited(input, 1)
	}
	return t.named(sql.StepDistinct, input, r.ColumnNames)
}
