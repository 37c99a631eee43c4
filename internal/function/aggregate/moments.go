package aggregate

import (
	"math"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// moments has the count, the mean and the sums of powers of the distances from
// it. Updating them row by row (Welford, Pébay) avoids the cancellation that
// plain sums of squares suffer.
type moments struct{ n, mean, m2, m3, m4 float64 }

func (s *moments) addSecond(x float64) (delta, step float64) {
	s.n++
	delta = x - s.mean
	step = delta / s.n
	s.mean += step
	s.m2 += delta * (delta - step)
	return delta, step
}

func (s *moments) addFourth(x float64) {
	delta, step := s.addSecond(x)
	// The terms are in Spark's order, and the conversions forbid fusing them, so that the last digits are its own.
	delta2, step2 := float64(delta*delta), float64(step*step)
	s.m3 = s.m3 - float64(3*step*s.m2) + float64(delta*(delta2-step2))
	s.m4 = s.m4 - float64(4*step*s.m3) - float64(6*step2*s.m2) + float64(delta*(float64(delta*delta2)-float64(step*step2)))
}

func (s moments) plus(t moments) moments {
	if s.n == 0 {
		return t
	}
	if t.n == 0 {
		return s
	}
	n, delta := s.n+t.n, t.mean-s.mean
	step := delta / n
	return moments{ // in Spark's order too
		n:    n,
		mean: s.mean + step*t.n,
		m2:   s.m2 + t.m2 + delta*step*s.n*t.n,
		m3:   s.m3 + t.m3 + step*step*delta*s.n*t.n*(s.n-t.n) + 3*step*(s.n*t.m2-t.n*s.m2),
		m4: s.m4 + t.m4 + step*step*step*delta*s.n*t.n*(s.n*s.n-s.n*t.n+t.n*t.n) +
			6*step*step*(s.n*s.n*t.m2+t.n*t.n*s.m2) + 4*step*(s.n*t.m3-t.n*s.m3),
	}
}

func (s moments) populationVariance() (float64, error) { return s.m2 / s.n, nullUnless(s.n > 0) }

func (s moments) sampleVariance() (float64, error) { return s.m2 / (s.n - 1), nullUnless(s.n > 1) }

func (s moments) populationDeviation() (float64, error) { return root(s.populationVariance()) }

func (s moments) sampleDeviation() (float64, error) { return root(s.sampleVariance()) }

func root(x float64, err error) (float64, error) { return math.Sqrt(x), err }

func (s moments) skewness() (float64, error) {
	return math.Sqrt(s.n) * s.m3 / math.Sqrt(s.m2*s.m2*s.m2), nullUnless(s.m2 != 0)
}

func (s moments) kurtosis() (float64, error) { return s.n*s.m4/(s.m2*s.m2) - 3, nullUnless(s.m2 != 0) }

// bindMoment binds a statistic that reads the moments up to the given order.
func bindMoment(order int, statistic func(moments) (float64, error)) binder {
	return func(c *function.Call) (*function.Bound, error) {
		args, err := c.Expect(types.Double)
		return &function.Bound{Args: args, Result: types.Double, Traits: function.Infallible | function.SmallState,
			NewAccumulator: func() function.Accumulator { return &univariate{order: order, statistic: statistic} }}, err
	}
}

type univariate struct {
	flat[moments]
	order     int
	statistic func(moments) (float64, error)
}

func (a *univariate) Update(groups []uint32, args []*vector.Vector, _ int) error {
	for i, x := range vector.Values[float64](args[0]) {
		switch s := &a.states[groupOf(groups, i)]; {
		case args[0].IsNull(i):
		case a.order > 2:
			s.addFourth(x)
		default:
			s.addSecond(x)
		}
	}
	return nil
}

func (a *univariate) Merge(other function.Accumulator, from, to []uint32) error {
	states := other.(*univariate).states
	for i, g := range from {
		switch s, later := &a.states[to[i]], states[g]; {
		case later.n != 1:
			*s = s.plus(later)
		case a.order > 2: // one row is added as Update would, so that a running window has Spark's last digits
			s.addFourth(later.mean)
		default:
			s.addSecond(later.mean)
		}
	}
	return nil
}

func (a *univariate) Finish(out *vector.Vector, from, to int) error {
	return appendResults(out, from, to, func(g int) (float64, error) { return a.statistic(a.states[g]) })
}
