package binder

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// block is one SELECT while it is bound. Each aggregate, window and generator
// in its expressions is replaced by a column and noted here; the operators
// that define those columns are stacked up at the end.
type block struct {
	syntax *sql.Select
	casing types.Casing
	input  *relation
	inputs expr.Set // the columns of input

	items   []item
	aliases *relation
	values  map[*expr.Column]expr.Expr // what each computed item stands for

	keys       []expr.Expr
	keyItems   map[int]*expr.Column // for a key of a grouping set, the select item that it was named by
	sets       [][]int              // indexes into keys; nil for a plain GROUP BY
	aggregates []logical.AggregateCall
	aggregated map[string]*expr.Column
	grouping   map[*expr.Column]groupingCall
	keyReads   map[*expr.Column]int // the index of the key that each column stands for inside an aggregate

	subqueries map[string]expr.Expr // by their text

	windows     []*window
	generators  []*logical.Generate
	timeWindows []*logical.Generate
	session     *session

	lateral  []int // the indexes of the items that use the alias of another
	typeOnly []typeOnlyCall

	leafSums map[expr.Expr]uint64
}

func (b *binder) newBlock(syntax *sql.Select, input *relation) *block {
	return &block{
		syntax: syntax, casing: b.env.Casing, input: input, aliases: &relation{}, inputs: input.columnSet(),
		values: map[*expr.Column]expr.Expr{}, aggregated: map[string]*expr.Column{}, grouping: map[*expr.Column]groupingCall{},
		subqueries: map[string]expr.Expr{}, keyItems: map[int]*expr.Column{}, keyReads: map[*expr.Column]int{},
	}
}

func (b *binder) bindSelect(s *sql.Select, clauses *sql.Query, outer *scope) *relation {
	hints, firstRead := b.bindHints(s), len(b.outerReads)
	input := newRelation(logical.OneRow(), nil)
	if s.From != nil {
		input = b.bindFrom(s.From, &from{outer: outer, hints: hints})
	}
	if s.Where != nil {
		if stage, ok := s.From.(*sql.Derived); ok && stage.KeepsAliases && stage.Query.Limit == nil {
			b.noteCorrelatedInput(input.node, outer, "|> WHERE", s.Where.Position())
		}
		afterFrom := len(b.outerReads)
		input.node = b.filter(input.node, b.bindCondition(s.Where, &scope{clause: inWhere, input: input, outer: outer}))
		b.lastFirst(firstRead, afterFrom)
	}
	if s.Stage == sql.AggregateStage {
		s = withNamedKeys(s, input)
	}
	if s.Stage == sql.SetStage {
		input = b.assign(s.Items, input, outer)
		s = selectAll(s.At)
	}
	afterWhere := len(b.outerReads)
	result := b.bindBlock(s, input, clauses, outer)
	b.lastFirst(firstRead, afterWhere)
	result.label.Hints = slices.Concat(hints.finish(), result.label.Hints)
	return result
}

func selectAll(at sql.At, more ...sql.Expr) *sql.Select {
	return &sql.Select{At: at, Items: append([]sql.Expr{&sql.Star{At: at}}, more...)}
}

// bindBlock binds everything of a SELECT that follows its WHERE.
func (b *binder) bindBlock(s *sql.Select, input *relation, clauses *sql.Query, outer *scope) *relation {
	if s.GroupBy != nil {
		input = input.separated(b.env.Casing) // one name can be a key and another not
	}
	k := b.newBlock(s, input)
	in := &scope{clause: inSelect, input: input, aliases: k.aliases, block: k, outer: outer}
	b.exposeTimeWindows(s.GroupBy, in)
	for _, written := range s.Items {
		b.bindItem(written, in)
	}
	k.checkStage()
	grouped := len(k.aggregates) > 0 || s.GroupBy != nil || s.Having != nil
	b.bindGroupBy(s.GroupBy, in.in(inGroupBy))
	var having expr.Expr = expr.True
	if s.Having != nil {
		having = b.bindCondition(s.Having, in.in(inHaving))
	}
	var qualify expr.Expr = expr.True
	if s.Qualify != nil {
		b.query.Extensions = append(b.query.Extensions, logical.Extension{
			Form: "QUALIFY", Remedy: "Select the window function in a subquery, and filter outside it.", Databricks: true, Pos: s.Qualify.Position(),
		})
		qualify = b.bindCondition(s.Qualify, in)
	}
	sorting := in.in(inOrderBy)
	sorting.sorts = true
	sorting.sortsGroupingSets = k.sets != nil
	order := b.bindOrder(clauses, sorting)
	distribution := b.bindDistribution(clauses, sorting)
	b.noteBlock(in, grouped)

	node := input.node
	switch {
	case grouped:
		var lift *lifter
		node, lift = b.aggregate(k)
		lift.block(order)
		qualify = lift.lift(qualify, inSelect, s.Pos)
		node = b.filter(node, lift.lift(having, inHaving, s.Pos))
	case len(k.aggregates) > 0:
		panic(sqlerr.UnsupportedExprForOperator.At(clauses.Pos, "ORDER BY has an aggregate, but the query has no GROUP BY."))
	default:
		checkNoGrouping(k)
	}
	// As in Spark, windows see the rows that generators make, but not after grouping.
	early := slices.IndexFunc(k.generators, func(g *logical.Generate) bool { return grouped || k.usesWindows(g.Array) })
	if early < 0 {
		early = len(k.generators)
	}
	node = b.addGenerators(b.addWindows(b.addGenerators(node, k.generators[:early]), k.windows), k.generators[early:])
	result := &relation{node: b.filter(b.project(node, k.items), qualify), label: logical.Label{Hints: input.label.Hints}}
	result.attributes = expr.Map(k.items, func(it item) attribute { return it.attribute })
	if !grouped && !s.Distinct {
		result.attributes = append(result.attributes, input.hidden()...) // for the next stage of a pipe
	}
	for i := range result.attributes {
		result.attributes[i].files = nil
	}
	if s.Distinct {
		checkComparable(result.columns(), s.Pos)
		result.node = logical.Distinct(result.node, result.columns())
		restrictToItems(order, k)
	}
	result.node = b.repartition(result.node, s.Hints, &scope{clause: inOrderBy, input: input, aliases: result})
	result.node = b.sort(b.distribute(result.node, distribution), order, clauses.OrderBy == nil, result)
	return result
}

func (b *binder) bindItem(written sql.Expr, s *scope) {
	k := s.block
	if star, ok := written.(*sql.Star); ok {
		if star.Qualifier == nil && k.syntax.From == nil && len(k.input.attributes) == 0 {
			panic(sqlerr.InvalidUsageOfStarOrRegex.At(star.Pos, "`*` needs a FROM clause."))
		}
		for _, it := range b.expandStar(star, s) {
			b.addItem(it, k)
		}
		return
	}
	if b.bindGeneratorItem(written, s) {
		return
	}
	alias, aliased := written.(*sql.Alias)
	if aliased && len(alias.Names) > 1 {
		panic(sqlerr.MultiAliasWithoutGenerator.At(alias.Pos, "Only a generator can have several aliases."))
	}
	it := item{value: b.bind(written, s), aliased: aliased, pos: written.Position()}
	it.name = b.title(written, it.value)
	it.alias = alias
	if name, ok := written.(*sql.Name); ok {
		if found := k.input.named(name.Parts[:len(name.Parts)-1], it.name, k.casing); len(found) == 1 {
			it.qualifier = found[0].qualifier
			it.alias = found[0].alias
		}
	}
	if aliased && alias.Metadata != nil { // the value may be another's column, so this needs one of its own
		it.value = &expr.Coalesce{Values: []expr.Expr{it.value}}
		defer func() { k.items[len(k.items)-1].column.Metadata = *alias.Metadata }()
	}
	b.addItem(it, k)
}

// addItem gives an item its column: a new one, unless it only renames one of this query.
func (b *binder) addItem(it item, k *block) {
	column, isColumn := it.value.(*expr.Column)
	switch {
	case isColumn && k.inputs[column] && !k.hasGroupingSets():
		it.column = column
	case isColumn && k.isAggregate(column):
		it.column = column
		if it.aliased && !slices.ContainsFunc(k.items, func(earlier item) bool { return earlier.aliased && earlier.column == column }) {
			column.Name = it.name
		}
	default:
		it.column = expr.NewColumn(it.name, it.value.Type())
		k.values[it.column] = it.value
		if isColumn {
			it.column.Metadata = column.Metadata
		}
		b.constants[it.column] = b.isConstant(it.value)
		b.selected.AddUsed(expr.List(b.pending(it.value))...)
	}
	k.items = append(k.items, it)
	named := attribute{name: it.name, column: it.column}
	if it.aliased {
		named.alias = it.alias
	}
	k.aliases.attributes = append(k.aliases.attributes, named)
}

// isConstant reports whether e is a constant, once select items are replaced by what they stand for.
func (b *binder) isConstant(e expr.Expr) bool { return b.constants.Covers(e) && !expr.IsVolatile(e) }

// aliasValue returns what the name of a select item means in a clause. A clause that is
// computed before the select list gets the item's expression.
func (k *block) aliasValue(column *expr.Column, c clause, name *sql.Name) expr.Expr {
	if c == inSelect || c == inOrderBy {
		return column
	}
	if !k.selected() {
		class := sqlerr.UnsupportedFeatureLateralColumnAliasInAggregateFunc
		if c == inWindow {
			class = sqlerr.UnsupportedFeatureLateralColumnAliasInWindow
		}
		panic(class.At(name.Pos, "The alias `%s` cannot be used inside %s of the same select list.", name.Parts[0], c).
			Suggest("Repeat its expression."))
	}
	value := k.expand(column)
	if c != inWindow && (k.usesWindows(value) || k.usesGenerators(value)) {
		panic(sqlerr.UnresolvedColumn.At(name.Pos, "`%s` is computed after %s, which cannot use it.", name.Parts[0], c).
			Suggest("Compute it in a subquery."))
	}
	return value
}

// selected reports whether the select list is complete.
func (k *block) selected() bool { return k.keys != nil }

// largestExpansion bounds an expression in which aliases, each perhaps using others twice, are written out.
const largestExpansion = 1 << 20

// expand replaces references to select items by their expressions.
func (k *block) expand(e expr.Expr) expr.Expr {
	size := 0
	var expand func(e expr.Expr) expr.Expr
	expand = func(e expr.Expr) expr.Expr {
		size++
		if size > largestExpansion {
			panic(unsupported(k.syntax.Pos, "aliases that stand for more than %d operations in this clause", largestExpansion).
				Suggest("Compute them in a subquery."))
		}
		if column, ok := e.(*expr.Column); ok && k.values[column] != nil {
			return expand(k.values[column])
		}
		return expr.MapArgs(e, expand)
	}
	return expand(e)
}

// project computes the items. One that uses an earlier item starts a new Project.
func (b *binder) project(node logical.Node, items []item) logical.Node {
	var layer []logical.Definition
	inLayer := expr.Set{}
	for _, it := range items {
		if it.value == it.column {
			continue
		}
		if inLayer.Touches(it.value) || len(b.pending(it.value)) > 0 {
			node = b.attach(logical.Define(node, layer...), it.value)
			layer = nil
			inLayer = expr.Set{}
		}
		layer = append(layer, logical.Definition{Column: it.column, Value: it.value})
		inLayer[it.column] = true
	}
	return logical.Define(node, layer...)
}

// asColumns returns a column for each expression, on a node that defines them.
func (b *binder) asColumns(node logical.Node, exprs []expr.Expr) (logical.Node, []*expr.Column) {
	var definitions []logical.Definition
	node = b.attach(node, exprs...)
	columns := expr.Map(exprs, func(e expr.Expr) *expr.Column {
		if c, ok := e.(*expr.Column); ok && (!b.correlated[c] || logical.OutputSet(node)[c]) {
			return c
		}
		c := expr.NewColumn(shortened(b.titles.Format(e)), e.Type())
		definitions = append(definitions, logical.Definition{Column: c, Value: e})
		return c
	})
	return logical.Define(node, definitions...), columns
}
