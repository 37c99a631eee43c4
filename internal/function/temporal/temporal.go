// Package temporal holds the functions on dates, timestamps and intervals.
package temporal

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/vector"
)

// Functions returns the entries of this family.
func Functions() []function.Function {
	return slices.Concat(partFunctions(), arithmeticFunctions(), truncFunctions(), makeFunctions(), epochFunctions(),
		textFunctions(), zoneFunctions(), windowFunctions(), refusedFunctions())
}

type (
	binder    = func(c *function.Call) (*function.Bound, error)
	newKernel = func() function.Kernel
)

// safe are the traits of a function that keeps NULLs and cannot fail.
const safe = function.Strict | function.Total

// entry describes a scalar function, whose name starts its usage.
func entry(usage, summary string, minArgs, maxArgs int, bind binder, aliases ...string) function.Function {
	name, _, _ := strings.Cut(usage, "(")
	return function.Function{Name: name, Aliases: aliases, Usage: usage, Summary: summary, MinArgs: minArgs, MaxArgs: maxArgs, Bind: bind}
}

// bound is function.Signature for a call at hand.
func bound(c *function.Call, result *types.Type, traits function.Traits, kernel newKernel, params ...*types.Type) (*function.Bound, error) {
	return function.Signature(result, traits, kernel, params...)(c)
}

// expectKind checks an argument that Spark does not cast implicitly.
func expectKind(c *function.Call, i int, want string, kinds ...types.Kind) error {
	if t := c.Args[i].Type; t == nil || t.Kind != types.KindNull && !slices.Contains(kinds, t.Kind) {
		return c.WrongType(i, want)
	}
	return nil
}

// kindOf returns the kind of an argument, and KindNull for a lambda, which Expect refuses.
func kindOf(arg function.Arg) types.Kind {
	if arg.Type == nil {
		return types.KindNull
	}
	return arg.Type.Kind
}

// timestampLike returns the timestamp type for an argument that may be either.
func timestampLike(arg function.Arg) *types.Type {
	if kindOf(arg) == types.KindTimestampNTZ {
		return types.TimestampNTZ
	}
	return types.Timestamp
}

// each adapts a function of the last argument that is safe on any value, so
// that the loop need not look at NULLs.
func each[A, R vector.Fixed](f func(A) R) function.Kernel {
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		out.Resize(n)
		out.MergeNulls(args...)
		results := vector.Values[R](out)
		for i, a := range vector.Values[A](args[len(args)-1])[:len(results)] {
			results[i] = f(a)
		}
		return nil
	}
}

// relabel gives the first argument the type of the result, which is stored alike.
func relabel(out *vector.Vector, args []*vector.Vector, _ int) error {
	out.Borrow(args[0])
	return nil
}

// fixed is the binding of a call that has one boxed value for the whole statement.
func fixed(t *types.Type, value any) (*function.Bound, error) {
	kernel := func(out *vector.Vector, _ []*vector.Vector, n int) error {
		for range n {
			out.AppendValue(value)
		}
		return nil
	}
	return &function.Bound{Result: t, Traits: function.Total, NewKernel: function.Shared(kernel)}, nil
}

// constantText returns an argument that is a constant string and not NULL.
func constantText(arg function.Arg) (string, bool) {
	text, ok := arg.Value.(string)
	return text, ok && arg.Constant && kindOf(arg) == types.KindString
}
