package binder

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

func checkComparable(columns []*expr.Column, pos sqlerr.Pos) {
	for _, c := range columns {
		if c.Of.Contains(types.KindMap) {
			panic(sqlerr.UnsupportedFeatureSetOperationOnMapType.At(pos,
				"DISTINCT and set operations cannot compare `%s`, which holds a map.", c.Name))
		}
		if c.Of.Contains(types.KindVariant) {
			panic(sqlerr.UnsupportedFeatureSetOperationOnVariantType.At(pos,
				"DISTINCT and set operations cannot compare `%s`, which holds a VARIANT.", c.Name))
		}
	}
}

// alignColumns gives both sides of a set operation the same column types.
func (b *binder) alignColumns(left, right logical.Plan, pos sqlerr.Pos) [2]logical.Plan {
	if len(left.Columns) != len(right.Columns) {
		panic(sqlerr.NumColumnsMismatch.At(pos,
			"The first query has %s and the second has %d.", count(len(left.Columns), "column"), len(right.Columns)))
	}
	common := make([]*types.Type, len(left.Columns))
	for i, c := range left.Columns {
		common[i] = b.rules().Common(c.Of, right.Columns[i].Of)
		if common[i] == nil && cast.SameShape(c.Of, right.Columns[i].Of) {
			common[i] = c.Of
		}
		if common[i] == nil {
			panic(sqlerr.IncompatibleColumnType.At(pos,
				"Column %d is %s in the first query and %s in the second.", i+1, c.Of.SQL(), right.Columns[i].Of.SQL()))
		}
	}
	return [2]logical.Plan{b.convertColumns(left, common), b.convertColumns(right, common)}
}

func (b *binder) convertColumns(p logical.Plan, to []*types.Type) logical.Plan {
	var definitions []logical.Definition
	columns := slices.Clone(p.Columns)
	for i, c := range columns {
		columns[i] = logical.AsColumn(b.convert(c, to[i]), c.Name, &definitions)
	}
	return logical.Plan{Root: logical.Define(p.Root, definitions...), Columns: columns}
}

func union(sides [2]logical.Plan, all bool) logical.Plan {
	var branches []logical.Plan
	for _, side := range sides {
		root := side.Root
		if distinct, ok := root.(*logical.Aggregate); ok && !all && distinct.Calls == nil && distinct.Keys != nil {
			root = distinct.Input // the DISTINCT above does its work
		}
		if inner, ok := root.(*logical.Union); ok && slices.Equal(inner.Columns, side.Columns) {
			branches = append(branches, inner.Branches...)
		} else {
			branches = append(branches, logical.Plan{Root: root, Columns: side.Columns})
		}
	}
	columns := expr.Map(sides[0].Columns, (*expr.Column).Twin)
	var node logical.Node = &logical.Union{Branches: branches, Columns: columns}
	if !all {
		node = logical.Distinct(node, columns)
	}
	return logical.Plan{Root: node, Columns: columns}
}

// compareSets builds INTERSECT and EXCEPT as a join. With ALL, the n-th copy of
// a row matches only the n-th copy on the other side.
func compareSets(sides [2]logical.Plan, op *sql.SetOp) logical.Plan {
	columns := sides[0].Columns
	join := &logical.Join{Kind: logical.Semi, Implied: true, Sets: true, All: op.All, Pos: op.Pos}
	if op.Kind == sql.Except {
		join.Kind = logical.Anti
	}
	for i, side := range sides {
		join.Inputs[i] = side.Root
		if op.All {
			var number *expr.Column
			join.Inputs[i], number = logical.NumberRows(side.Root, side.Columns, nil)
			sides[i].Columns = append(slices.Clip(side.Columns), number)
		}
	}
	for i, c := range sides[0].Columns {
		join.Conditions = append(join.Conditions, expr.Apply(function.OpNullSafeEqual, c, sides[1].Columns[i]))
	}
	if op.All {
		return logical.Plan{Root: join, Columns: columns}
	}
	return logical.Plan{Root: logical.Distinct(join, columns), Columns: columns}
}
