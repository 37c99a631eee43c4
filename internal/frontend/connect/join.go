package connect

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (t *translator) join(r *pb.Join) *sql.Join {
	kind, known := map[pb.Join_JoinType]sql.JoinKind{
		pb.Join_JOIN_TYPE_INNER: sql.InnerJoin, pb.Join_JOIN_TYPE_CROSS: sql.CrossJoin, pb.Join_JOIN_TYPE_FULL_OUTER: sql.FullJoin,
		pb.Join_JOIN_TYPE_LEFT_OUTER: sql.LeftJoin, pb.Join_JOIN_TYPE_RIGHT_OUTER: sql.RightJoin,
		pb.Join_JOIN_TYPE_LEFT_SEMI: sql.SemiJoin, pb.Join_JOIN_TYPE_LEFT_ANTI: sql.AntiJoin,
	}[r.JoinType]
	if !known || r.JoinDataType != nil || r.JoinCondition != nil && r.UsingColumns != nil {
		panic(invalid("A join needs a type, and at most one of a condition and column names."))
	}
	j := &sql.Join{At: t.at, Kind: kind, Left: t.relation(r.Left), Right: t.relation(r.Right), Using: r.UsingColumns}
	if r.JoinCondition != nil {
		j.On = t.expr(r.JoinCondition)
		t.pairSides(j)
	}
	return j
}

// pairSides reads a.id == a.id, where both sides of the join are made from a, as left.id == right.id. So does Spark without Connect.
func (t *translator) pairSides(j *sql.Join) {
	for _, equality := range sql.Find[*sql.Call](j.On) {
		if equality.Name != "=" && equality.Name != "<=>" || len(equality.Args) != 2 {
			continue
		}
		a, _ := equality.Args[0].(*sql.Name)
		b, _ := equality.Args[1].(*sql.Name)
		if a == nil || b == nil || a.DataFrame == 0 || a.DataFrame != b.DataFrame || len(a.Parts) > 1 || !slices.Equal(a.Parts, b.Parts) {
			continue
		}
		isFrame := func(s *sql.Step) bool { return s.ID == a.DataFrame }
		if !slices.ContainsFunc(sql.Find[*sql.Step](j.Left), isFrame) || !slices.ContainsFunc(sql.Find[*sql.Step](j.Right), isFrame) {
			continue
		}
		left, right := t.fields(j.Left), t.fields(j.Right)
		if l, r := t.onlyIndex(left, a.Parts[0]), t.onlyIndex(right, a.Parts[0]); l >= 0 && r >= 0 {
			both := slices.Concat(left, right)
			equality.Args = []sql.Expr{columnAt(both, l), columnAt(both, len(left)+r)}
		}
	}
}

// onlyIndex returns -1 unless exactly one of the fields has the name.
func (t *translator) onlyIndex(fields []types.Field, name string) int {
	i := t.casing().FieldIndex(fields, name)
	if t.casing().FieldIndex(fields[i+1:], name) >= 0 {
		return -1
	}
	return i
}

// asOfJoin gives each left row the nearest right one: the first of its candidates, in a lateral join.
func (t *translator) asOfJoin(r *pb.AsOfJoin) sql.Relation {
	kind, known := map[string]sql.JoinKind{"inner": sql.InnerJoin, "left": sql.LeftJoin, "leftouter": sql.LeftJoin}[r.JoinType]
	if !known {
		panic(sqlerr.Unsupported("an as-of join of the type %s", r.JoinType))
	}
	left, right := t.relation(r.Left), t.relation(r.Right)
	at, other := t.expr(r.LeftAsOf), t.expr(r.RightAsOf)
	before := "<"
	if r.AllowExactMatches {
		before = "<="
	}
	var conditions []sql.Expr
	var distance sql.Expr
	switch r.Direction {
	case "backward":
		conditions, distance = []sql.Expr{apply(before, other, at)}, apply("-", at, other)
	case "forward":
		conditions, distance = []sql.Expr{apply(before, at, other)}, apply("-", other, at)
	case "nearest":
		distance = apply("abs", apply("-", at, other))
		conditions = []sql.Expr{&sql.Logic{Or: true, Args: []sql.Expr{apply(before, other, at), apply(before, at, other)}}}
	default:
		panic(invalid("An as-of join has no direction %s.", r.Direction))
	}
	if r.Tolerance != nil {
		conditions = append(conditions, apply(before, distance, t.expr(r.Tolerance)))
	}
	if r.JoinExpr != nil {
		conditions = append(conditions, t.expr(r.JoinExpr))
	}
	for _, name := range r.UsingColumns {
		of := func(side *sql.Step) sql.Expr {
			return &sql.Name{At: t.at, Parts: []string{name}, Quoted: true, DataFrame: side.ID}
		}
		conditions = append(conditions, apply("=", of(left), of(right)))
	}
	candidates := t.sorted(t.step(sql.StepFilter, right, &sql.Logic{At: t.at, Args: conditions}), sql.SortKey{Expr: distance})
	return &sql.Join{At: t.at, Kind: kind, Lateral: true, Left: left, Right: t.limited(candidates, 1)}
}
