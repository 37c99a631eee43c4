package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// attribute is a name by which a query can reach a column.
type attribute struct {
	qualifier []string
	name      string
	column    *expr.Column
	hidden    bool // a key that USING merged: it is left out of *, and needs its qualifier
	// alias is what last gave the column its name, if a select list did.
	alias *sql.Alias
	// files is the scan of files that the column comes from, as long as its _metadata is in reach.
	files *logical.Scan
}

// relation is a plan with the names of its columns.
type relation struct {
	node       logical.Node
	attributes []attribute
	label      logical.Label

	byName  map[string][]int
	indexed int
}

func newRelation(node logical.Node, columns []*expr.Column) *relation {
	return &relation{node: node, attributes: expr.Map(columns, func(c *expr.Column) attribute { return attribute{name: c.Name, column: c} })}
}

func (r *relation) visible() []attribute {
	return slices.DeleteFunc(slices.Clone(r.attributes), func(a attribute) bool { return a.hidden })
}

func (r *relation) hidden() []attribute {
	return slices.DeleteFunc(slices.Clone(r.attributes), func(a attribute) bool { return !a.hidden })
}

func (r *relation) columns() []*expr.Column {
	return expr.Map(r.visible(), func(a attribute) *expr.Column { return a.column })
}

// columnSet returns every column that a name can reach.
func (r *relation) columnSet() expr.Set {
	return expr.SetOf(expr.Map(r.attributes, func(a attribute) *expr.Column { return a.column }))
}

func (a attribute) field() types.Field { return types.Field{Name: a.name, Type: a.column.Of} }

func (r *relation) fields() []types.Field { return expr.Map(r.visible(), attribute.field) }

func (r *relation) names() []string {
	return expr.Map(r.visible(), func(a attribute) string { return a.name })
}

func (r *relation) plan() logical.Plan { return logical.Plan{Root: r.node, Columns: r.columns()} }

// over returns r's names on another plan that has the same columns in other guises.
func (r *relation) over(p logical.Plan) *relation {
	attributes := r.visible()
	for i := range attributes {
		attributes[i].column = p.Columns[i]
	}
	return &relation{node: p.Root, attributes: attributes, label: r.label}
}

// separated returns r with a column of its own for each name, where some only rename another.
func (r *relation) separated(casing types.Casing) *relation {
	var definitions []logical.Definition
	attributes := slices.Clone(r.attributes)
	first := map[*expr.Column]string{}
	for i, a := range attributes {
		switch name, seen := first[a.column]; {
		case a.hidden:
		case !seen:
			first[a.column] = a.name
		case !casing.Equal(name, a.name):
			twin := a.column.Twin()
			twin.Name = a.name
			attributes[i].column = twin
			definitions = append(definitions, logical.Definition{Column: twin, Value: a.column})
		}
	}
	return &relation{node: logical.Define(r.node, definitions...), attributes: attributes, label: r.label}
}

// renamed returns r under a qualifier, and with other column names if any are given.
func (r *relation) renamed(qualifier, names []string, pos sqlerr.Pos) *relation {
	attributes := r.visible()
	if names != nil && len(names) != len(attributes) {
		panic(sqlerr.AssignmentArityMismatch.At(pos, "There are %s for %s.", count(len(names), "name"), count(len(attributes), "column")))
	}
	for i := range attributes {
		attributes[i].qualifier = qualifier
		if names != nil {
			attributes[i].name = names[i]
		}
	}
	return &relation{node: r.node, attributes: attributes, label: r.label}
}

func hasSuffix(whole, suffix []string, casing types.Casing) bool {
	return len(suffix) <= len(whole) && slices.EqualFunc(whole[len(whole)-len(suffix):], suffix, casing.Equal)
}

// indexes returns where the attributes with a name, in any letter case, are.
func (r *relation) indexes(name string) []int {
	if r.byName == nil {
		r.byName = map[string][]int{}
	}
	for ; r.indexed < len(r.attributes); r.indexed++ {
		key := strings.ToLower(r.attributes[r.indexed].name)
		r.byName[key] = append(r.byName[key], r.indexed)
	}
	return r.byName[strings.ToLower(name)]
}

// named returns the attributes with a name and a qualifier, which may be empty.
func (r *relation) named(qualifier []string, name string, casing types.Casing) []attribute {
	var found []attribute
	for _, i := range r.indexes(name) {
		a := r.attributes[i]
		sameColumn := func(other attribute) bool { return other.column == a.column }
		isNamed := (casing == types.AnyCase || a.name == name) && hasSuffix(a.qualifier, qualifier, casing)
		if isNamed && (!a.hidden || len(qualifier) > 0) && !slices.ContainsFunc(found, sameColumn) {
			found = append(found, a)
		}
	}
	return found
}

// candidates returns the attributes that a name may start with, and the field names that follow.
func (r *relation) candidates(name *sql.Name, casing types.Casing) (found []attribute, fields []string) {
	for split := min(len(name.Parts)-1, 3); split >= 0 && r != nil; split-- {
		if found := r.named(name.Parts[:split], name.Parts[split], casing); len(found) > 0 {
			return found, name.Parts[split+1:]
		}
	}
	return nil, nil
}

// find returns the column that a name starts with, or nil, and the field names that follow.
func (r *relation) find(name *sql.Name, casing types.Casing) (column *expr.Column, fields []string) {
	found, fields := r.candidates(name, casing)
	if len(found) > 1 {
		panic(ambiguous(name, found, sqlerr.AmbiguousReference))
	}
	if found == nil {
		return nil, nil
	}
	return found[0].column, fields
}

func ambiguous(name *sql.Name, found []attribute, class *sqlerr.Class) *sqlerr.Error {
	choices := strings.Join(expr.Map(found, attribute.String), " or ")
	return class.At(name.Pos, "`%s` is ambiguous: it could be %s.", strings.Join(name.Parts, "."), choices)
}

func (a attribute) String() string {
	if len(a.qualifier) == 0 {
		return types.QuoteName(a.name)
	}
	return types.QuoteName(a.qualifier[len(a.qualifier)-1]) + "." + types.QuoteName(a.name)
}

// clause is the part of a query that an expression stands in.
type clause string

const (
	inSelect    clause = "SELECT"
	inWhere     clause = "WHERE"
	inGroupBy   clause = "GROUP BY"
	inHaving    clause = "HAVING"
	inOrderBy   clause = "ORDER BY"
	inFrom      clause = "FROM"
	inOn        clause = "ON"
	inSet       clause = "SET"
	inLimit     clause = "LIMIT"
	inFunction  clause = "the body of a function"
	inDefault   clause = "DEFAULT"
	inValues    clause = "VALUES"
	inFilter    clause = "the FILTER of an aggregate"
	inAggregate clause = "an aggregate function"
	inWindow    clause = "a window function"
)

// scope is what an expression can see.
type scope struct {
	clause  clause
	input   *relation
	params  []*relation // of the enclosing lambdas, innermost first
	aliases *relation   // the select list, where the clause can see it
	block   *block      // the SELECT that takes aggregates and windows, or nil
	outer   *scope
	// keepsUnmatched is set in the ON of a join that keeps the unmatched rows of its left side.
	keepsUnmatched bool
	// sorts is set anywhere in an ORDER BY, and sortsGroupingSets if its SELECT has grouping sets.
	sorts, sortsGroupingSets bool
}

func (s *scope) in(c clause) *scope {
	inner := *s
	inner.clause = c
	return &inner
}

// find resolves a name within one query, without its outer queries.
func (s *scope) find(name *sql.Name, casing types.Casing) (expr.Expr, []string) {
	for _, params := range s.params {
		if column, fields := params.find(name, casing); column != nil {
			return column, fields
		}
	}
	if s.sortsGroupingSets && s.insideAggregate() {
		if key, fields := s.block.selectedKey(name); key != nil {
			return key, fields
		}
	}
	order := [2]*relation{s.input, s.aliases}
	if s.prefersAliases(name, casing) {
		order = [2]*relation{s.aliases, s.input}
	}
	var unclear []attribute
	for _, r := range order {
		switch found, fields := r.candidates(name, casing); {
		case found == nil:
		case len(found) == 1 && r == s.aliases:
			return s.block.aliasValue(found[0].column, s.clause, name), fields
		case len(found) == 1:
			return found[0].column, fields
		case s.clause == inOrderBy, s.insideAggregate() && s.block != nil && s.block.selected():
			unclear = found // Spark passes over an ambiguous name after the select list
		case r == s.aliases && s.clause == inSelect:
			panic(ambiguous(name, found, sqlerr.AmbiguousLateralColumnAlias))
		default:
			panic(ambiguous(name, found, sqlerr.AmbiguousReference))
		}
	}
	if unclear != nil {
		panic(ambiguous(name, unclear, sqlerr.UnresolvedColumn))
	}
	return nil, nil
}

// prefersAliases holds in ORDER BY, and in HAVING for any name but a grouping column's.
func (s *scope) prefersAliases(name *sql.Name, casing types.Casing) bool {
	if s.clause != inHaving || s.aliases == nil {
		return s.clause == inOrderBy
	}
	if len(s.input.named(nil, name.Parts[0], casing)) != 1 {
		return true
	}
	column, _ := s.input.find(name, casing)
	return !slices.Contains(s.block.keys, expr.Expr(column))
}

func (s *scope) unresolved(name *sql.Name) *sqlerr.Error {
	var candidates []string
	for at := s; at != nil; at = at.outer {
		for _, r := range []*relation{at.input, at.aliases} {
			if r == nil {
				continue
			}
			for _, a := range r.attributes {
				if len(name.Parts) > 1 {
					candidates = append(candidates, a.String())
				} else {
					candidates = append(candidates, a.name)
				}
			}
		}
	}
	written := strings.Join(name.Parts, ".")
	if len(candidates) == 0 {
		return sqlerr.UnresolvedColumnWithoutSuggestion.At(name.Pos, "There is no column `%s`.", written)
	}
	err := sqlerr.UnresolvedColumn.At(name.Pos, "There is no column `%s`.", written)
	const shown = 8
	if len(candidates) > shown {
		return err.Suggest("The columns are %s, and %d more.", strings.Join(candidates[:shown], ", "), len(candidates)-shown).
			SuggestNearest(written, candidates)
	}
	return err.Suggest("The columns are %s.", strings.Join(candidates, ", ")).SuggestNearest(written, candidates)
}
