package connect

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (t *translator) setOperation(r *pb.SetOperation) sql.Relation {
	kind, known := map[pb.SetOperation_SetOpType]sql.SetOpKind{
		pb.SetOperation_SET_OP_TYPE_UNION: sql.Union, pb.SetOperation_SET_OP_TYPE_INTERSECT: sql.Intersect,
		pb.SetOperation_SET_OP_TYPE_EXCEPT: sql.Except,
	}[r.SetOpType]
	if !known {
		panic(invalid("A set operation needs a type."))
	}
	var left, right sql.Relation = t.relation(r.LeftInput), t.relation(r.RightInput)
	if r.GetByName() {
		left, right = t.alignByName(left, right, r.GetAllowMissingColumns())
	}
	op := &sql.SetOp{At: t.at, Kind: kind, All: r.GetIsAll(), Left: queryOf(left).Body, Right: queryOf(right).Body}
	return t.step(sql.StepInherit, derived(&sql.Query{At: t.at, Body: op}))
}

// alignByName gives both sides of unionByName the same columns and fields in the same order.
func (t *translator) alignByName(left, right sql.Relation, allowMissing bool) (_, _ sql.Relation) {
	sides := [2]sql.Relation{left, right}
	all := t.merged(types.StructOf(t.fields(left)...), types.StructOf(t.fields(right)...), allowMissing)
	for i, side := range sides {
		if have := t.fields(side); !types.StructOf(have...).Equal(all) {
			sides[i] = t.project(side, t.arranged(allColumns(have), have, all.Fields)...)
		}
	}
	return sides[0], sides[1]
}

// merged returns a, with the fields that only b has at any depth. The union finds the common types.
func (t *translator) merged(a, b *types.Type, allowMissing bool) *types.Type {
	return types.Zip(a, b, func(a, b *types.Type) *types.Type {
		if a.Kind != types.KindStruct || b.Kind != types.KindStruct {
			return a
		}
		return t.mergedStruct(a, b, allowMissing)
	})
}

func (t *translator) mergedStruct(a, b *types.Type, allowMissing bool) *types.Type {
	fields := slices.Clone(a.Fields)
	for i, f := range fields {
		if other := t.casing().FieldIndex(b.Fields, f.Name); other >= 0 {
			fields[i].Type = t.merged(f.Type, b.Fields[other].Type, allowMissing)
		} else if !allowMissing {
			panic(sqlerr.UnresolvedColumnAmongFieldNames.At(t.at.Pos, "There is no `%s` among %s.",
				f.Name, strings.Join(types.FieldNames(b.Fields), ", ")))
		}
	}
	for _, f := range b.Fields {
		if t.casing().FieldIndex(a.Fields, f.Name) < 0 {
			fields = append(fields, f)
		}
	}
	if len(fields) > len(a.Fields) && !allowMissing {
		panic(sqlerr.NumColumnsMismatch.At(t.at.Pos, "Only the second DataFrame has `%s`.", fields[len(a.Fields)].Name).
			Suggest("Pass allowMissingColumns=True."))
	}
	return types.StructOf(fields...)
}
