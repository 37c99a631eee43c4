// Package expr holds expressions whose names and types are resolved. They are immutable.
package expr

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Expr is a typed expression.
type Expr interface {
	Type() *types.Type
	Args() []Expr
	// with returns a copy that has other arguments of the same types.
	with(args []Expr) Expr
}

type leaf struct{}

func (leaf) Args() []Expr     { return nil }
func (leaf) with([]Expr) Expr { panic("a leaf has no arguments") }

// Column is a value that one plan node defines and others use. The pointer is
// its identity; the name is only for people.
type Column struct {
	leaf
	ID   int64 // rises with each new column, to give sets a stable order
	Name string
	Of   *types.Type
	types.Metadata
}

var lastColumnID atomic.Int64

// NewColumn returns a column unlike any other.
func NewColumn(name string, t *types.Type) *Column {
	return &Column{ID: lastColumnID.Add(1), Name: name, Of: t}
}

// ColumnOf returns a new column for a field of a table.
func ColumnOf(field types.Field) *Column {
	field = field.Plain()
	c := NewColumn(field.Name, field.Type)
	c.Metadata = field.Metadata
	return c
}

// Twin returns a new column with c's name, type and metadata.
func (c *Column) Twin() *Column {
	twin := NewColumn(c.Name, c.Of)
	twin.Metadata = c.Metadata
	return twin
}

// Literal is a boxed constant.
type Literal struct {
	leaf
	Of    *types.Type
	Value any
}

// Deferred is the value of a scalar subquery that refers to nothing outside
// itself. It is a constant that is known only once that subplan has run.
type Deferred struct {
	leaf
	Subplan int
	Of      *types.Type
}

// Call applies an entry of the function table.
type Call struct {
	Function *function.Function
	Spelling string // the name that was written
	Operator bool
	// Inferred marks a condition that a rule added, and that the answer does not need.
	Inferred bool
	// Env is what the call was bound in, and holds its semantics.
	Env      *function.Env
	Bound    *function.Bound
	Operands []Expr
	// Memo is set if all operands are constants, so that the call is computed once however often it is folded.
	Memo *Memo
	Pos  sqlerr.Pos
}

// Memo holds the outcome of a constant call, which all copies of the call share.
type Memo struct {
	once  sync.Once
	value *vector.Vector
	err   error
}

// Get returns the one row of the call, for which it calls compute the first time.
func (m *Memo) Get(compute func() (*vector.Vector, error)) (*vector.Vector, error) {
	m.once.Do(func() {
		defer sqlerr.Recover(&m.err)
		m.value, m.err = compute()
	})
	return m.value, m.err
}

// Cast converts a value. Only the cast package decides what that means.
type Cast struct {
	Value    Expr
	To       *types.Type
	Options  cast.Options
	Implicit bool
	Pos      sqlerr.Pos
}

// Logic is AND or OR. A row that one term decides skips the later terms.
type Logic struct {
	Or    bool
	Terms []Expr
}

// Case holds condition, result, condition, result, ..., and the ELSE result.
type Case struct {
	Parts []Expr
	// PassesNull is set where the binder has put IF(x IS NULL, NULL, ..) around something that it makes of x.
	PassesNull bool
}

// Results returns the result for each condition, and then the ELSE result.
func (c *Case) Results() []Expr {
	var results []Expr
	for i := 1; i < len(c.Parts); i += 2 {
		results = append(results, c.Parts[i])
	}
	return append(results, c.Parts[len(c.Parts)-1])
}

// Coalesce is its first value that is not NULL. It skips the later ones.
type Coalesce struct{ Values []Expr }

// Lambda is a function argument that defines columns for its body.
type Lambda struct {
	Params []*Column
	Body   Expr
	// Poll, if set, is called before each run of the body, as one batch may run it for minutes. It may panic to end the work.
	Poll func()
}

// Let computes Value once, for a body that uses it several times as its parameter.
type Let struct {
	Value Expr
	In    *Lambda
}

// Type implements Expr.
func (l *Let) Type() *types.Type { return l.In.Type() }

// Args implements Expr.
func (l *Let) Args() []Expr { return []Expr{l.Value, l.In} }

func (*Let) with(args []Expr) Expr { return &Let{Value: args[0], In: args[1].(*Lambda)} }

// Type implements Expr.
func (c *Column) Type() *types.Type { return c.Of }

// Type implements Expr.
func (l *Literal) Type() *types.Type { return l.Of }

// Type implements Expr.
func (d *Deferred) Type() *types.Type { return d.Of }

// Type implements Expr.
func (c *Call) Type() *types.Type { return c.Bound.Result }

// Type implements Expr.
func (c *Cast) Type() *types.Type { return c.To }

// Type implements Expr.
func (*Logic) Type() *types.Type { return types.Boolean }

// Type implements Expr.
func (c *Case) Type() *types.Type { return c.Parts[len(c.Parts)-1].Type() }

// Type implements Expr.
func (c *Coalesce) Type() *types.Type { return c.Values[0].Type() }

// Type implements Expr.
func (l *Lambda) Type() *types.Type { return l.Body.Type() }

// Args implements Expr.
func (c *Call) Args() []Expr { return c.Operands }

// Args implements Expr.
func (c *Cast) Args() []Expr { return []Expr{c.Value} }

// Args implements Expr.
func (l *Logic) Args() []Expr { return l.Terms }

// Args implements Expr.
func (c *Case) Args() []Expr { return c.Parts }

// Args implements Expr.
func (c *Coalesce) Args() []Expr { return c.Values }

// Args implements Expr.
func (l *Lambda) Args() []Expr { return []Expr{l.Body} }

func (c *Call) with(args []Expr) Expr {
	changed := *c
	changed.Operands = args
	if c.Memo != nil && !all(args, IsConstant) {
		changed.Memo = nil // a grouping key has taken the place of a constant
	}
	return &changed
}

func (c *Cast) with(args []Expr) Expr {
	changed := *c
	changed.Value = args[0]
	return &changed
}

func (l *Logic) with(args []Expr) Expr  { return &Logic{Or: l.Or, Terms: args} }
func (*Case) with(args []Expr) Expr     { return &Case{Parts: args} }
func (*Coalesce) with(args []Expr) Expr { return &Coalesce{Values: args} }
func (l *Lambda) with(args []Expr) Expr {
	return &Lambda{Params: l.Params, Body: args[0], Poll: l.Poll}
}

// Has reports whether the function has the trait.
func (c *Call) Has(trait function.Traits) bool { return c.Bound.Traits&trait != 0 }

// Op returns what rules know the function as.
func (c *Call) Op() function.Op { return c.Function.Op }

// MapArgs returns e with f applied to each argument, or e itself if none changed.
func MapArgs(e Expr, f func(Expr) Expr) Expr {
	args := e.Args()
	var changed []Expr
	for i, arg := range args {
		if mapped := f(arg); mapped != arg {
			if changed == nil {
				changed = slices.Clone(args)
			}
			changed[i] = mapped
		}
	}
	if changed == nil {
		return e
	}
	return e.with(changed)
}

// Substitute replaces the columns that have an entry.
func Substitute[E Expr](e Expr, replacements map[*Column]E) Expr {
	if c, ok := e.(*Column); ok {
		if replacement, found := replacements[c]; found {
			return replacement
		}
	}
	return MapArgs(e, func(arg Expr) Expr { return Substitute(arg, replacements) })
}

// Any reports whether test holds for e or anything inside it.
func Any(e Expr, test func(Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args(), func(arg Expr) bool { return Any(arg, test) })
}

// Map applies f to each element.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// List returns the columns as expressions.
func List(columns []*Column) []Expr { return Map(columns, func(c *Column) Expr { return c }) }

// Types returns the type of each expression.
func Types[E Expr](exprs []E) []*types.Type { return Map(exprs, E.Type) }

// Size returns the number of nodes in e.
func Size(e Expr) int {
	total := 1
	for _, arg := range e.Args() {
		total += Size(arg)
	}
	return total
}
