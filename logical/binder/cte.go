package binder

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// cte is an entry in the chain of visible common table expressions.
type cte struct {
	name     string
	read     func(pos sqlerr.Pos) *relation
	previous *cte
}

func (c *cte) find(name string, casing types.Casing) *cte {
	for c != nil && !casing.Equal(c.name, name) {
		c = c.previous
	}
	return c
}

func (b *binder) defineCTEs(q *sql.Query, outer *scope) {
	seen := map[string]bool{}
	for _, entry := range q.With {
		if seen[b.env.Casing.Key(entry.Name)] {
			panic(sqlerr.DuplicatedCTENames.At(entry.Pos, "WITH defines `%s` twice.", entry.Name))
		}
		seen[b.env.Casing.Key(entry.Name)] = true
		var body *relation
		if q.Recursive {
			body = b.bindRecursive(entry, outer)
		} else {
			body = b.bindQuery(entry.Query, outer)
		}
		body = body.renamed([]string{entry.Name}, entry.Columns, entry.Pos)
		for _, hint := range body.label.Hints {
			hint.Problem = fmt.Sprintf("as in Spark, a hint does not leave its CTE; hint %s in the SELECT that joins it", entry.Name)
		}
		body.label.Hints = nil
		b.ctes = &cte{name: entry.Name, read: b.readerOf(entry.Name, body), previous: b.ctes}
	}
}

// readerOf returns a function that makes one more reference to a bound query.
func (b *binder) readerOf(name string, body *relation) func(sqlerr.Pos) *relation {
	if !logical.StandsAlone(body.node) {
		return func(sqlerr.Pos) *relation {
			copies := map[*expr.Column]*expr.Column{}
			plan := logical.Copy(body.plan(), copies)
			b.keepPartitions(plan.Root, body.node, copies)
			return body.over(plan)
		}
	}
	columns := logical.Unique(slices.Concat(body.columns(), b.partitionColumns(body.node)))
	share := b.query.Share(name, logical.Plan{Root: body.node, Columns: columns})
	return func(sqlerr.Pos) *relation {
		shared := share()
		copies := map[*expr.Column]*expr.Column{}
		for i, c := range columns {
			copies[c] = shared.Columns[i]
		}
		for _, a := range slices.Backward(body.attributes) {
			copies[a.column].Name = a.name
		}
		b.keepPartitions(shared, body.node, copies)
		return body.over(logical.Plan{Root: shared, Columns: expr.Map(body.columns(), func(c *expr.Column) *expr.Column { return copies[c] })})
	}
}

// bindRecursive binds an entry of WITH RECURSIVE, which need not refer to itself.
func (b *binder) bindRecursive(entry *sql.CTE, outer *scope) *relation {
	defer func(visible *cte) { b.ctes = visible }(b.ctes)
	self := &cte{name: entry.Name, previous: b.ctes, read: func(pos sqlerr.Pos) *relation {
		panic(sqlerr.InvalidRecursiveCTE.At(pos, "`%s` can refer to itself only after the last UNION ALL of its query.", entry.Name))
	}}
	b.ctes = self
	q := entry.Query
	op, ok := q.Body.(*sql.SetOp)
	if !ok || op.Kind != sql.Union || q.Arranges() || q.Limit != nil || q.Offset != nil {
		return b.bindQuery(q, outer)
	}
	b.defineCTEs(q, outer)
	anchor := b.bindBody(op.Left, outer).renamed([]string{entry.Name}, entry.Columns, entry.Pos)
	columns := expr.Map(anchor.columns(), (*expr.Column).Twin)
	recursion := &logical.Recursion{
		Name: entry.Name, Anchor: anchor.plan(), Columns: columns, ID: columns[0].ID, MaxLevel: entry.MaxLevel, Pos: entry.Pos,
	}
	references := 0
	self.read = func(pos sqlerr.Pos) *relation {
		references++
		if references > 1 {
			panic(sqlerr.InvalidRecursiveReferenceNumber.At(pos, "`%s` can refer to itself only once.", entry.Name))
		}
		previous := &logical.Previous{Recursion: recursion.ID, Columns: expr.Map(columns, (*expr.Column).Twin)}
		return anchor.over(logical.Plan{Root: previous, Columns: previous.Columns})
	}
	step := b.bindBody(op.Right, outer).plan()
	sides := b.alignColumns(anchor.plan(), step, op.Pos)
	if references == 0 {
		return anchor.over(union(sides, op.All))
	}
	if !op.All {
		panic(sqlerr.UnionNotSupportedInRecursiveCTE.At(op.Pos, "A recursive query needs UNION ALL."))
	}
	for i, c := range step.Columns {
		if !c.Of.Equal(columns[i].Of) && !b.rules().Common(c.Of, columns[i].Of).Equal(columns[i].Of) {
			panic(sqlerr.CannotMergeIncompatibleDataType.At(op.Pos,
				"Column %d starts as %s, and the recursive part makes it %s.", i+1, columns[i].Of.SQL(), c.Of.SQL()).
				Suggest("Cast both to one type."))
		}
	}
	checkRecursiveStep(step.Root, entry)
	recursion.Step = sides[1]
	recursion.MaxRows = b.catalog.Settings().RecursionRowLimit()
	if recursion.MaxLevel == 0 {
		recursion.MaxLevel = b.catalog.Settings().RecursionLevelLimit()
	}
	return anchor.over(logical.Plan{Root: recursion, Columns: columns})
}

// liftRowLimit serves a LIMIT over n. As in Spark, one that stands directly over a recursion
// takes the place of the setting that bounds its rows.
func (b *binder) liftRowLimit(n logical.Node) {
	switch n := n.(type) {
	case *logical.Project:
		b.liftRowLimit(n.Input)
	case *logical.Shared:
		b.liftRowLimit(b.query.Subplans[n.Subplan].Root)
	case *logical.Recursion:
		n.MaxRows = -1
	}
}

// checkRecursiveStep refuses the places where one level's rows would not give the whole answer.
func checkRecursiveStep(step logical.Node, entry *sql.CTE) {
	logical.Walk(step, func(n logical.Node) {
		var forbidden []logical.Node
		switch n := n.(type) {
		case *logical.Aggregate:
			if n.Calls != nil {
				forbidden = append(forbidden, n.Input)
			}
		case *logical.Join:
			for side, input := range n.Inputs {
				if !n.Implied && (n.Kind.Preserves(logical.Side(side).Other()) || (n.Kind == logical.Semi && side == 1)) {
					forbidden = append(forbidden, input)
				}
			}
		}
		if slices.ContainsFunc(forbidden, logical.ReadsOpenRecursion) {
			panic(sqlerr.InvalidRecursiveReferencePlace.At(entry.Pos,
				"`%s` cannot refer to itself in an aggregate, or on the optional side of an outer, semi or anti join.", entry.Name))
		}
	})
}
