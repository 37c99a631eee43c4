package numeric

import (
	"math"
	"math/rand/v2"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/xorshift"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func randoms() []function.Function {
	return []function.Function{
		function.Entry("rand([seed])", 0, 1, bindRandom((*generator).uniform), "A random double from 0 up to 1.", "random").
			Titled(function.ShownAs("rand")).SeededBy(1).ByPartition(),
		function.Entry("randn([seed])", 0, 1, bindRandom((*generator).normal), "A random double from the standard normal distribution.").
			SeededBy(1).ByPartition(),
		function.Entry("uniform(min, max[, seed])", 2, 3, bindUniform, "A random number between two constants, in their common type.").
			SeededBy(3).ByPartition(),
	}
}

func bindRandom(draw func(*generator) float64) binder {
	return func(c *function.Call) (*function.Bound, error) {
		kernel, err := randomKernel(c, 0, draw)
		return &function.Bound{Result: types.Double, Traits: function.Volatile | function.Infallible, NewKernel: kernel}, err
	}
}

// randomKernel draws a double per row. With a seed, which is argument i, the engine
// runs one kernel over all rows, which get the sequence of Spark's first partition, or of the one that the next argument gives.
func randomKernel(c *function.Call, i int, draw func(*generator) float64) (func() function.Kernel, error) {
	drawing := func(seed int64) function.Kernel {
		source := &generator{bits: xorshift.New(seed)}
		return func(out *vector.Vector, _ []*vector.Vector, n int) error {
			return function.Fill(out, nil, n, func(int) (float64, error) { return draw(source), nil })
		}
	}
	if i == len(c.Args) {
		return func() function.Kernel { return drawing(rand.Int64()) }, nil
	}
	if !c.Args[i].Constant {
		return nil, sqlerr.SeedExpressionIsUnfoldable.New("The seed of `%s` must be a constant.", c.Name)
	}
	if kind := c.Args[i].Type.Kind; kind != types.KindInt && kind != types.KindBigInt && kind != types.KindNull {
		return nil, c.WrongType(i, "INT or BIGINT")
	}
	seed, _ := vector.AsInt64(c.Args[i].Value)
	if len(c.Args) > i+1 {
		return func() function.Kernel { return drawingByPartition(seed, draw) }, nil
	}
	return func() function.Kernel { return drawing(seed) }, nil
}

func drawingByPartition(seed int64, draw func(*generator) float64) function.Kernel {
	sources := function.PerPartition[generator]{New: func(id int32) generator { return generator{bits: xorshift.New(seed + int64(id))} }}
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		ids := vector.Values[int32](args[len(args)-1])
		return function.Fill(out, nil, n, func(row int) (float64, error) { return draw(sources.Of(ids[row])), nil })
	}
}

func bindUniform(c *function.Call) (*function.Bound, error) {
	if len(c.Args) > 2 && !c.Args[2].Constant {
		return nil, sqlerr.MismatchNonFoldableInput.New("The seed of `%s` must be a constant.", c.Name)
	}
	var ends [2]float64
	null := false
	for i := range ends {
		if t := c.Args[i].Type; !t.IsNumeric() && t.Kind != types.KindNull {
			return nil, c.WrongType(i, "a number")
		}
		end, err := c.Constant(i, types.Double)
		if err != nil {
			return nil, err
		}
		ends[i], _ = end.(float64)
		null = null || end == nil
	}
	newDraw, err := randomKernel(c, 2, func(source *generator) float64 { return ends[0] + float64((ends[1]-ends[0])*source.uniform()) })
	if err != nil {
		return nil, err
	}
	t := uniformType(c.Args[0].Type, c.Args[1].Type)
	newCast, err := cast.New(types.Double, t, c.CastOptions())
	return &function.Bound{Result: t, Traits: function.Volatile, NewKernel: func() function.Kernel {
		draw := newDraw()
		convert := newCast()
		drawn := []*vector.Vector{vector.New(types.Double)}
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			drawn[0].Reset()
			if null {
				drawn[0].AppendNulls(n)
			} else if err := draw(drawn[0], args, n); err != nil {
				return err
			}
			return convert(out, drawn, n)
		}
	}}, err
}

func uniformType(a, b *types.Type) *types.Type {
	switch {
	case a.Kind == types.KindNull || b.Kind == types.KindNull:
		return types.Double
	case a.Kind.WiderThan(b.Kind) || a.Kind == b.Kind && a.Precision > b.Precision:
		return a
	}
	return b
}

// generator turns bits into doubles in the way that java.util.Random specifies.
type generator struct {
	bits     xorshift.Source
	spare    float64 // the second of a pair of normal values
	hasSpare bool
}

func (g *generator) uniform() float64 {
	high := g.bits.Next(26)
	return float64(high<<27|g.bits.Next(27)) / (1 << 53)
}

// normal uses the polar method.
func (g *generator) normal() float64 {
	g.hasSpare = !g.hasSpare
	if !g.hasSpare {
		return g.spare
	}
	for {
		u, v := 2*g.uniform()-1, 2*g.uniform()-1
		if s := u*u + v*v; s < 1 && s != 0 {
			factor := math.Sqrt(-2 * math.Log(s) / s)
			g.spare = v * factor
			return u * factor
		}
	}
}
