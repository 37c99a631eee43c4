package eval

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/vector"
)

// isCheap reports whether e may as well be computed for rows that do not need it.
func isCheap(e expr.Expr) bool {
	return !expr.MayFail(e) && !expr.IsVolatile(e) && !expr.Any(e, func(part expr.Expr) bool { return part.Type().Width() == 0 })
}

// blend is a two-way CASE of fixed width that computes both results for all rows, and picks without a branch.
func (p *Program) blend(e *expr.Case) func(frame) (*vector.Vector, error) {
	condition := p.compile(e.Parts[0])
	then := p.compile(e.Parts[1])
	otherwise := p.compile(e.Parts[2])
	out := vector.New(e.Type())
	var picks, picked []bool
	return func(f frame) (*vector.Vector, error) {
		picks = vector.Truth(picks, condition.value, true)
		a, b := then.flat(), otherwise.flat()
		out.Reset()
		out.Resize(f.n)
		switch out.Type.Width() {
		case 1:
			pickValues[uint8](out, picks, a, b)
		case 2:
			pickValues[uint16](out, picks, a, b)
		case 4:
			pickValues[uint32](out, picks, a, b)
		case 8:
			pickValues[uint64](out, picks, a, b)
		default:
			pickValues[decimal.Int128](out, picks, a, b)
		}
		if b.HasNulls() {
			out.Nulls = append(out.Nulls, b.Nulls...)
			vector.ClearWhere(out.Nulls, picks)
		}
		if a.HasNulls() {
			picked = append(picked[:0], a.Nulls...)
			vector.Invert(picks)
			vector.ClearWhere(picked, picks)
			out.Nulls = vector.Extended(out.Nulls, f.n)
			vector.SetWhere(out.Nulls, picked, true)
		}
		return out, nil
	}
}

func pickValues[T vector.Fixed](out *vector.Vector, picks []bool, a, b *vector.Vector) {
	pick(vector.Values[T](out), picks, vector.Values[T](a), vector.Values[T](b))
}

// pick sets dst[i] to a[i] where picks[i] is set, and to b[i] elsewhere.
func pick[T vector.Fixed](dst []T, picks []bool, a, b []T) {
	picks, a, b = picks[:len(dst)], a[:len(dst)], b[:len(dst)]
	for i := range dst {
		both := [2]T{b[i], a[i]}
		dst[i] = both[vector.Bit(picks[i])&1]
	}
}
