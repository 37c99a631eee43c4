package binder

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/interrupt"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// BindChange returns the plan of an UPDATE, a DELETE or a MERGE on a table with these columns. A row of it has those columns,
// then the file and the index of the row to remove, or NULLs, and then whether the columns hold a row to write.
func (e Environment) BindChange(ctx context.Context, s *sql.Change, columns []types.Field, evolution Evolution) (*Bound, error) {
	return interrupt.Do(ctx, func() (*Bound, error) {
		c := &change{binder: e.newBinder(ctx), syntax: s, columns: columns, evolution: evolution}
		c.query.Plan = c.plan()
		rows := c.bound()
		rows.Evolved = c.evolved
		return rows, nil
	})
}

// ViewedTable returns the Delta table that a temporary view is just another name for, or nil.
func (e Environment) ViewedTable(ctx context.Context, at sql.At, view []string) (*catalog.Relation, error) {
	return interrupt.Do(ctx, func() (*catalog.Relation, error) {
		b := e.newBinder(ctx)
		rows := b.bindTable(&sql.Table{At: at, Name: view})
		i := slices.IndexFunc(b.uses, func(r *catalog.Relation) bool { return r.Log != nil || !r.Temporary })
		if i < 0 || b.uses[i].Log == nil || !slices.Equal(rows.names(), types.FieldNames(b.uses[i].Table.Schema())) {
			return nil, nil
		}
		scan, isScan := rows.node.(*logical.Scan)
		isStandIn := b.uses[i].View != nil
		if isStandIn || isScan && scan.Table == b.uses[i].Table && slices.Equal(rows.columns(), scan.Columns) {
			return b.uses[i], nil
		}
		return nil, nil
	})
}

// change is an UPDATE, a DELETE or a MERGE while it is bound.
type change struct {
	*binder
	syntax         *sql.Change
	columns        []types.Field // with any that the statement adds
	evolution      Evolution
	evolved        []types.Field // nil if it adds none
	target, source *relation
	origin         []expr.Expr // the file and the index of a row of the target
}

func (c *change) plan() logical.Plan {
	s := c.syntax
	hints := c.bindHints(&sql.Select{At: s.At, Hints: s.Hints})
	hints.selectPos = sqlerr.Pos{} // Spark takes no hint here, so none is advised
	if s.Hints != nil {
		c.extension(s.Hints[0].Pos, "a hint after MERGE", "Put it in a query that is the source: USING (SELECT /*+ .. */ ..).")
	}
	c.bindTarget(hints)
	c.defineCTEs(&sql.Query{With: s.With, Recursive: s.Recursive}, nil) // after the target, which no CTE hides
	if s.Source == nil {
		return c.rows(c.filter(c.target.node, c.condition(s.Clauses[0])), expr.Int(0))
	}
	c.source = c.bindFrom(s.Source, &from{hints: hints})
	hints.finish()
	if c.evolution != KeepsColumns {
		c.evolve()
	}
	node, chosen := c.joinSource()
	clause := expr.NewColumn("clause", types.Int)
	node = logical.Define(c.attach(node, chosen), logical.Definition{Column: clause, Value: chosen})
	if mayBeNull(chosen) {
		node = logical.Where(node, c.apply("isnotnull", s.Pos, clause))
	}
	return c.rows(node, clause)
}

// mayBeNull reports whether a choice among the indexes of clauses can leave a row without one.
func mayBeNull(chosen expr.Expr) bool {
	if choice, ok := chosen.(*expr.Case); ok {
		return slices.ContainsFunc(choice.Results(), mayBeNull)
	}
	return chosen.(*expr.Literal).Value == nil
}

func (c *change) bindTarget(hints *hints) {
	s := c.syntax
	var table sql.Relation = &sql.Table{At: s.At, Name: s.Table}
	if s.Alias != "" {
		table = &sql.Aliased{At: s.At, Input: table, Name: s.Alias}
	}
	c.target = c.bindFrom(table, &from{hints: hints})
	scan, isScan := c.target.node.(*logical.Scan)
	if !isScan || scan.Table.Format() != delta.Name { // in a dry run, a query may stand for the table
		c.origin = []expr.Expr{expr.Text(""), expr.BigInt(0)}
		return
	}
	metadata := metadataColumns(scan)
	for _, field := range []string{"file_path", "row_index"} {
		c.origin = append(c.origin, c.metadataValue(metadata, []string{field}, s.Pos))
	}
}

func (c *change) has(when sql.Match) bool {
	return slices.ContainsFunc(c.syntax.Clauses, func(clause sql.ChangeClause) bool { return clause.When == when })
}

// joinSource returns the one join of a MERGE, and the index of the clause that takes a row of it, or NULL.
func (c *change) joinSource() (logical.Node, expr.Expr) {
	matches, inserts, keepsTarget := c.has(sql.Matched), c.has(sql.NotMatched), c.has(sql.NotMatchedBySource)
	kind, left, right := logical.Inner, c.target, c.source
	var chosen expr.Expr
	switch {
	case inserts && keepsTarget:
		kind = logical.FullOuter
		chosen = expr.If(c.isPresent(c.target), c.firstOfTarget(), c.first(sql.NotMatched))
	case inserts && matches:
		kind = logical.RightOuter
		chosen = expr.If(c.isPresent(c.target), c.first(sql.Matched), c.first(sql.NotMatched))
	case inserts:
		kind, left, right = logical.Anti, c.source, c.target
		chosen = c.first(sql.NotMatched)
	case keepsTarget && matches:
		kind = logical.LeftOuter
		chosen = c.firstOfTarget()
	case keepsTarget:
		kind = logical.Anti
		chosen = c.first(sql.NotMatchedBySource)
	default:
		chosen = c.first(sql.Matched)
	}
	join := newJoin(kind, left, right, c.syntax.Source.Position())
	on := c.scope(sql.Matched).in(inOn)
	on.keepsUnmatched = kind.Preserves(logical.Left)
	return c.joinOn(join, c.bindCondition(c.syntax.On, on)), chosen
}

// isPresent marks the rows of one side, and returns a test for whether an outer join has one.
func (c *change) isPresent(side *relation) expr.Expr {
	mark, isColumn := c.origin[1].(*expr.Column)
	if side != c.target || !isColumn {
		mark = expr.NewColumn("present", types.Boolean)
		side.node = logical.Define(side.node, logical.Definition{Column: mark, Value: expr.True})
	}
	return c.apply("isnotnull", c.syntax.Pos, mark)
}

func (c *change) firstOfTarget() expr.Expr {
	return expr.If(c.isPresent(c.source), c.first(sql.Matched), c.first(sql.NotMatchedBySource))
}

// first returns the index of the first clause of a kind whose condition holds, or NULL.
func (c *change) first(when sql.Match) expr.Expr {
	var index expr.Expr = expr.Null(types.Int)
	for i, clause := range slices.Backward(c.syntax.Clauses) {
		switch {
		case clause.When != when:
		case clause.Condition == nil:
			index = expr.Int(i)
		default:
			index = expr.If(c.condition(clause), expr.Int(i), index)
		}
	}
	return index
}

func (c *change) condition(clause sql.ChangeClause) expr.Expr {
	if clause.Condition == nil {
		return expr.True
	}
	return c.bindCondition(clause.Condition, c.scope(clause.When))
}

// scope returns what a kind of clause can see.
func (c *change) scope(when sql.Match) *scope {
	input := c.target
	switch {
	case when == sql.NotMatched:
		input = c.source
	case when == sql.Matched && c.source != nil:
		input = &relation{node: newJoin(logical.Inner, c.target, c.source, c.syntax.Pos)}
		input.attributes = slices.Concat(c.target.attributes, c.source.attributes)
	}
	return &scope{clause: inWhere, input: input}
}

// rows returns what the sink gets for the rows of node, given the index of the clause that takes each.
func (c *change) rows(node logical.Node, index expr.Expr) logical.Plan {
	byClause := expr.Map(c.syntax.Clauses, c.row)
	values := make([]expr.Expr, len(byClause[0]))
	for i := range values {
		values[i] = c.choose(index, expr.Map(byClause, func(row []expr.Expr) expr.Expr { return row[i] }))
	}
	return changePlan(c.attach(node, values...), types.FieldNames(c.columns), values)
}

// changePlan returns the rows of a change. The values are those of the named columns, then a row's file and index, then whether it writes.
func changePlan(node logical.Node, names []string, values []expr.Expr) logical.Plan {
	var definitions []logical.Definition
	var columns []*expr.Column
	for i, name := range slices.Concat(names, []string{"file_path", "row_index", "writes"}) {
		columns = append(columns, logical.AsColumn(values[i], name, &definitions))
	}
	return logical.Plan{Root: logical.Define(node, definitions...), Columns: columns}
}

// choose returns the value with an index. A nil value is one that does not matter.
func (c *change) choose(index expr.Expr, values []expr.Expr) expr.Expr {
	var parts []expr.Expr
	for i, value := range values {
		if value != nil {
			parts = append(parts, c.compare("=", c.syntax.Pos, index, expr.Int(i)), value)
		}
	}
	last := parts[len(parts)-1]
	_, cannotFail := last.(*expr.Column)
	if !slices.ContainsFunc(values, func(v expr.Expr) bool { return v == nil && !cannotFail || v != nil && !expr.Equal(v, last) }) {
		return last
	}
	return &expr.Case{Parts: append(parts, expr.Null(last.Type()))}
}

// row returns what a clause gives to the sink.
func (c *change) row(clause sql.ChangeClause) []expr.Expr {
	row := make([]expr.Expr, len(c.columns))
	onlyDeletes := !slices.ContainsFunc(c.syntax.Clauses, func(other sql.ChangeClause) bool { return !other.Deletes })
	switch {
	case onlyDeletes:
		row = expr.Map(c.columns, func(column types.Field) expr.Expr { return expr.Null(column.Type.Plain()) })
	case !clause.Deletes:
		row = c.assigned(clause)
	}
	origin := c.origin
	if clause.When == sql.NotMatched && !c.isPadded() {
		origin = []expr.Expr{expr.Null(types.String), expr.Null(types.BigInt)}
	}
	return append(row, origin[0], origin[1], &expr.Literal{Of: types.Boolean, Value: !clause.Deletes})
}

// isPadded reports whether the join gives a row of the source that has no match the NULLs of a row of the target.
func (c *change) isPadded() bool { return c.has(sql.Matched) || c.has(sql.NotMatchedBySource) }
