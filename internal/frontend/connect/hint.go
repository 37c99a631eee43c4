package connect

import (
	"strings"

	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

func (t *translator) hint(r *pb.Hint) sql.Relation {
	input := t.relation(r.Input)
	args := t.exprs(r.Parameters)
	shown := strings.ToUpper(r.Name)
	if len(args) > 0 {
		shown += "(" + strings.Join(expr.Map(args, sql.FormatExpr), ", ") + ")"
	}
	hint := &sql.Hint{At: t.at, Name: r.Name, Text: shown}
	step := &sql.Step{At: t.at, Kind: sql.StepHint, Input: input, Hint: hint}
	switch kind := binder.HintKind(r.Name); {
	case kind == logical.HintPartitioning:
		for _, arg := range args {
			if l, isLiteral := arg.(*sql.Literal); !isLiteral {
				step.Exprs = append(step.Exprs, arg)
			} else if name, isName := l.Value.(string); isName {
				step.Exprs = append(step.Exprs, t.columnNamed(name))
			} else {
				hint.Args = append(hint.Args, l)
			}
		}
	case kind < logical.HintRange && len(args) > 0: // it names aliases, as in SQL
		hint.Args = args
		q := queryOf(input)
		q.Body.(*sql.Select).Hints = []*sql.Hint{hint}
		return derived(q)
	}
	return step
}

func (t *translator) repartition(r *pb.Repartition) sql.Relation {
	name := "COALESCE"
	if r.GetShuffle() {
		name = "REPARTITION"
	}
	step := t.step(sql.StepHint, t.relation(r.Input))
	step.Hint = &sql.Hint{At: t.at, Name: name, Args: []sql.Expr{integer(int(r.NumPartitions))}}
	return step
}

func (t *translator) repartitionBy(r *pb.RepartitionByExpression) sql.Relation {
	step := t.step(sql.StepHint, t.relation(r.Input), t.exprs(r.PartitionExprs)...)
	step.Hint = &sql.Hint{At: t.at, Name: "REPARTITION"}
	step.ByID = len(r.PartitionExprs) == 1 && r.PartitionExprs[0].GetDirectShufflePartitionId() != nil
	if len(r.PartitionExprs) > 0 && r.PartitionExprs[0].GetSortOrder() != nil {
		step.Hint.Name = "REPARTITION_BY_RANGE"
	}
	if r.NumPartitions != nil {
		step.Hint.Args = []sql.Expr{integer(int(*r.NumPartitions))}
	}
	return step
}
