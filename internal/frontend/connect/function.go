package connect

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// apply calls a function or an operator.
func apply(name string, args ...sql.Expr) *sql.Call {
	c := &sql.Call{Name: name, Args: args}
	switch name {
	case "+", "-", "*", "/", "%", "&", "|", "^", "=", "<=>", "<", "<=", ">", ">=":
		c.Operator = len(args) == 2
	case "not", "~", "isnull", "isnotnull":
		c.Operator = len(args) == 1
	}
	return c
}

func when(condition, then, otherwise sql.Expr) sql.Expr {
	return &sql.Case{When: []sql.Expr{condition}, Then: []sql.Expr{then}, Else: otherwise}
}

// function translates a call. Most of a DataFrame's functions are SQL's; these are the others.
func (t *translator) function(name string, args []sql.Expr, distinct bool) sql.Expr {
	switch name = strings.ToLower(name); {
	case name == "==":
		name = "="
	case name == "!":
		name = "not"
	case name == "!=":
		return t.function("not", []sql.Expr{t.function("=", args, false)}, false)
	case (name == "and" || name == "or") && len(args) == 2:
		if chain, ok := args[0].(*sql.Logic); ok && chain.Or == (name == "or") {
			chain.Args = append(chain.Args, args[1])
			return chain
		}
		return &sql.Logic{At: t.at, Or: name == "or", Args: args}
	case name == "in" && len(args) == 1:
		return constant(types.Boolean, false)
	case name == "in" && len(args) > 1:
		return &sql.In{At: t.at, Value: args[0], List: args[1:]}
	case name == "when" && len(args) > 1:
		return t.caseWhen(args)
	case name == "nth_value" && len(args) == 3:
		c := &sql.Call{At: t.at, Name: name, Args: args[:2]}
		if t.evaluate(args[2]).Value == true {
			c.Nulls = sql.IgnoreNulls
		}
		return c
	case name == "product":
		name = "(product)"
	case slices.Contains([]string{"years", "months", "days", "hours", "bucket", "unwrap_udt", "distributed_sequence_id"}, name):
		panic(sqlerr.Unsupported("the function `%s`", name).At(t.at.Pos))
	}
	c := apply(name, args...)
	c.At, c.Distinct = t.at, distinct
	return c
}

func (t *translator) caseWhen(args []sql.Expr) sql.Expr {
	c := &sql.Case{At: t.at}
	for pair := range slices.Chunk(args, 2) {
		if len(pair) == 1 {
			c.Else = pair[0]
		} else {
			c.When, c.Then = append(c.When, pair[0]), append(c.Then, pair[1])
		}
	}
	return c
}

func hasAggregate(e sql.Expr) (found bool) {
	sql.Walk(e, func(n sql.Node, _ int) bool {
		if c, ok := n.(*sql.Call); ok && c.Over == nil {
			f, isOwn := c.Function.(*function.Function)
			if !isOwn {
				f = library.Lookup(c.Name)
			}
			found = found || f != nil && (f.Kind == function.Aggregate || f.Op == function.OpGrouping || f.Op == function.OpGroupingID)
		}
		_, isSubquery := n.(*sql.Query)
		return !isSubquery
	})
	return found
}
