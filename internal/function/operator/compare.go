package operator

import (
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

type test uint8

const (
	equal test = iota
	less
	greater
)

// relation is a comparison operator. Every type has a total order, so `<=` is "not greater".
type relation struct {
	test    test
	negated bool
}

// mirrored returns the relation for operands in the opposite order.
func (r relation) mirrored() relation {
	r.test = [...]test{equal: equal, less: greater, greater: less}[r.test]
	return r
}

// holds reports whether the relation is true of two values in the given order (-1, 0 or 1).
func (r relation) holds(order int) bool {
	return (order == [...]int{equal: 0, less: -1, greater: 1}[r.test]) != r.negated
}

func (r relation) bind(c *function.Call) (*function.Bound, error) {
	t, err := r.comparedType(c)
	if err != nil {
		return nil, err
	}
	b := &function.Bound{Args: both(t), Result: types.Boolean, Traits: function.Safe, Replaced: r.wholeBound(c, t)}
	// A constant goes right. Between two columns, there is no loop for "greater".
	left, right := c.Args[0].Constant, c.Args[1].Constant
	if !right && (left || r.test == greater) {
		b.NewKernel = function.Shared(r.mirrored().kernel(t, left))
		return swapped(b), nil
	}
	b.NewKernel = function.Shared(r.kernel(t, right))
	return b, nil
}

// wholeBound handles an integer that is ordered against a decimal literal with more digits
// than t keeps. Rounding the literal to t could change the answer, and the right whole number cannot.
func (r relation) wholeBound(c *function.Call, t *types.Type) map[int]any {
	for side, seen := range []relation{r.mirrored(), r} {
		literal := c.Args[side]
		value, isWide := literal.Value.(wide)
		if !isWide || !literal.Literal || r.test == equal || !c.Args[1-side].Type.IsIntegral() || literal.Type.Scale <= t.Scale {
			continue
		}
		rounding := decimal.Floor
		if seen.test == less {
			rounding = decimal.Ceiling
		}
		whole, _ := decimal.Round(value, literal.Type.Scale, 0, rounding)
		if bound, err := cast.Value(whole, types.Decimal(types.MaxPrecision, 0), t, c.CastOptions()); err == nil {
			return map[int]any{side: bound}
		}
	}
	return nil
}

// comparedType returns the type to which both sides are cast.
func (r relation) comparedType(c *function.Call) (*types.Type, error) {
	left, right := c.Args[0].Type, c.Args[1].Type
	t := c.Rules().Compared(left, right)
	switch numbersBooleans := c.Env.NonANSI && r.test == equal; {
	case numbersBooleans && left.Kind == types.KindBoolean && right.IsNumeric():
		t = right
	case numbersBooleans && left.IsNumeric() && right.Kind == types.KindBoolean:
		t = left
	case left.IsNested() && cast.SameShape(left, right):
		t = left
	case left.IsNested():
		t = c.Rules().Tightest(left, right)
	case t != nil && t.Kind == types.KindDecimal:
		t = c.Rules().Common(asDecimal(c.Args[0], right), asDecimal(c.Args[1], left))
	}
	if t == nil {
		return nil, mismatch(c)
	}
	return t, c.Orderable(t)
}

// comparison fills marks, which is not empty, whatever lies under the NULLs.
type comparison func(marks []bool, a, b *vector.Vector)

func (r relation) kernel(t *types.Type, constantRight bool) function.Kernel {
	compare := r.comparison(t, constantRight)
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		out.Resize(n)
		out.MergeNulls(args...)
		if n > 0 {
			compare(vector.Values[bool](out), args[0], args[1])
		}
		return nil
	}
}

func bindNullSafeEqual(c *function.Call) (*function.Bound, error) {
	b, err := relation{test: equal}.bind(c)
	if err != nil {
		return nil, err
	}
	newEqual := b.NewKernel
	b.Traits = function.Infallible
	b.NewKernel = func() function.Kernel {
		equal := newEqual()
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			err := equal(out, args, n)
			marks := vector.Values[bool](out)
			for i, null := range out.Nulls {
				if null {
					marks[i] = args[0].IsNull(i) && args[1].IsNull(i)
				}
			}
			out.Nulls = out.Nulls[:0]
			return err
		}
	}
	return b, nil
}

func not(out *vector.Vector, args []*vector.Vector, n int) error {
	out.Resize(n)
	out.MergeNulls(args...)
	copy(out.Data, args[0].Data)
	vector.Invert(vector.Values[bool](out))
	return nil
}

func bindNullTest(null bool) binder {
	kernel := func(out *vector.Vector, args []*vector.Vector, n int) error {
		out.Resize(n)
		marks := vector.Values[bool](out)
		clear(marks[copy(marks, args[0].Nulls):])
		if !null {
			vector.Invert(marks)
		}
		return nil
	}
	return function.Signature(types.Boolean, function.Infallible, function.Shared(kernel), nil)
}
