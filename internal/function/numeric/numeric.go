// Package numeric holds mathematics, random numbers, number formats and the functions that spell a cast.
package numeric

import (
	"errors"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/cast"
	"github.com/gsql/gsql/internal/datetime"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/vector"
)

type binder = func(*function.Call) (*function.Bound, error)

// safe are the traits of a function that keeps NULLs and cannot fail.
const safe = function.Strict | function.Total

// Functions returns the entries of this family.
func Functions() []function.Function {
	return slices.Concat(rounding(), mathematics(), choices(), radixes(), randoms(), formats(), casts())
}

// entry takes the function's name from its usage.
func entry(usage string, minArgs, maxArgs int, summary string, bind binder, aliases ...string) function.Function {
	name, _, _ := strings.Cut(usage, "(")
	return function.Function{
		Name: name, Aliases: aliases, Usage: usage, Summary: summary, MinArgs: minArgs, MaxArgs: maxArgs,
		Bind: function.WithoutLambdas(bind),
	}
}

func casts() []function.Function {
	var entries []function.Function
	for _, t := range []*types.Type{
		types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
		types.Decimal(10, 0), types.String, types.Binary, types.Date, types.Timestamp,
	} {
		name, _, _ := strings.Cut(t.String(), "(")
		entries = append(entries, entry(name+"(x)", 1, 1, "CAST(x AS "+t.SQL()+").", bindCast(t)))
	}
	return entries
}

// bindCast leaves the work to the cast that the binder puts on the argument.
func bindCast(t *types.Type) binder {
	return func(c *function.Call) (*function.Bound, error) {
		if word, ok := c.Args[0].Value.(string); ok && c.Args[0].Constant && c.Args[0].Type.Kind == types.KindString && t.IsDatetime() {
			switch instant, local, special := datetime.ParseSpecial(word, c.Env.Now, c.Env.Zone); {
			case special && t.Kind == types.KindDate:
				days, _ := datetime.Split(local)
				return fixed(t, days)(c)
			case special:
				return fixed(t, instant)(c)
			}
		}
		_, err := cast.New(c.Args[0].Type, t, cast.Options{})
		return &function.Bound{Args: []*types.Type{t}, Result: t, Traits: safe, NewKernel: function.Identity}, err
	}
}

// fixed binds a function that has one value, whatever its arguments.
func fixed[T vector.Fixed](t *types.Type, value T) binder {
	return function.Signature(t, function.Total, function.Shared(func(out *vector.Vector, _ []*vector.Vector, n int) error {
		return function.Fill(out, nil, n, func(int) (T, error) { return value, nil })
	}), nil)
}

// widened is function.Map1 for an argument and a result of any width.
func widened[A, R cast.Wide](row func(A) (R, error)) func() function.Kernel {
	return func() function.Kernel {
		var reader cast.Widener[A]
		var writer cast.Widener[R]
		return func(out *vector.Vector, args []*vector.Vector, n int) (err error) {
			results := writer.Results(out, n)
			out.MergeNulls(args...)
			for i, value := range reader.Read(args[0]) {
				if out.IsNull(i) {
					continue
				}
				if results[i], err = row(value); err != nil {
					if !errors.Is(err, function.ErrNull) {
						return err
					}
					out.SetNull(i)
				}
			}
			writer.Narrow(out)
			return nil
		}
	}
}

// decimalOf returns the type that argument i takes where a function wants any decimal.
func decimalOf(c *function.Call, i int) (*types.Type, error) {
	switch t := c.Args[i].Type; {
	case t.Kind == types.KindFloat:
		return types.Decimal(14, 7), nil
	case t.Kind == types.KindDouble:
		return types.Decimal(30, 15), nil
	case t.IsNumeric():
		return cast.DecimalFor(t), nil
	case t.Kind == types.KindString || t.Kind == types.KindNull:
		return types.Decimal(38, 18), nil
	}
	return nil, c.WrongType(i, "a number")
}
