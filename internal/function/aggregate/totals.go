package aggregate

import (
	"math"
	"math/bits"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/vector"
)

// The accumulators here serve both sum and avg. Exact totals are kept wider
// than any result, so overflow is judged once per group and does not depend on
// the order of the rows.

// total is the exact sum of count values, in 192 bits.
type total struct {
	lo, hi, top uint64
	count       int64
}

func totalOf(sum decimal.Int128, count int64) total {
	return total{lo: sum.Lo, hi: uint64(sum.Hi), top: uint64(sum.Hi >> 63), count: count}
}

func (t total) plus(u total) total {
	lo, carry := bits.Add64(t.lo, u.lo, 0)
	hi, carry := bits.Add64(t.hi, u.hi, carry)
	top, _ := bits.Add64(t.top, u.top, carry)
	return total{lo, hi, top, t.count + u.count}
}

// sum returns the total, and whether it fits 128 bits.
func (t total) sum() (decimal.Int128, bool) {
	return decimal.Int128{Lo: t.lo, Hi: int64(t.hi)}, int64(t.top) == int64(t.hi)>>63
}

// finisher appends the results of groups [from, to), given their totals.
type finisher func(out *vector.Vector, from, to int, totals func(g int) total) error

// narrowState has a sum that stays within ±2^62 between calls. That leaves
// room to add any int64 and still see from one bit that the range was left.
type narrowState struct{ sum, count int64 }

// escape is negative when sum is outside the range of a narrowState.
func escape(sum int64) int64 { return sum + 1<<62 }

// narrowTotals sums values of at most 64 bits.
type narrowTotals[T vector.Integer] struct {
	flat[narrowState]
	excess   []decimal.Int128 // what did not fit the states; usually empty
	finish   finisher
	hadLarge bool // a value was too large for lanes
}

func (a *narrowTotals[T]) Update(groups []uint32, args []*vector.Vector, n int) error {
	values, nulls := vector.Values[T](args[0]), args[0].Nulls
	var escaped int64
	switch {
	case groups == nil:
		sum, count := sumNarrow(values, nulls)
		a.add(0, sum)
		a.states[0].count += count
	case len(nulls) == 0 && !a.hadLarge && inLanes(len(a.states), n) && a.addInLanes(groups[:n], values):
	case len(nulls) == 0:
		escaped = addNarrow(a.states, groups[:n], values)
	default:
		escaped = addNarrowMasked(a.states, groups[:n], values, nulls)
	}
	if escaped < 0 {
		a.redoWide(groups[:n], args[0])
	}
	return nil
}

func addNarrow[T vector.Integer](states []narrowState, groups []uint32, values []T) (escaped int64) {
	values = values[:len(groups)]
	for i, g := range groups {
		s := &states[g]
		sum := s.sum + int64(values[i])
		s.sum = sum
		s.count++
		escaped |= escape(sum)
	}
	return escaped
}

func addNarrowMasked[T vector.Integer](states []narrowState, groups []uint32, values []T, nulls []bool) (escaped int64) {
	values, nulls = values[:len(groups)], nulls[:len(groups)]
	for i, g := range groups {
		s, keep := &states[g], keepMask(nulls[i])
		sum := s.sum + int64(values[i])&keep
		s.sum = sum
		s.count -= keep
		escaped |= escape(sum)
	}
	return escaped
}

// sumNarrow adds the halves of the values apart, which cannot overflow within a batch.
func sumNarrow[T vector.Integer](values []T, nulls []bool) (decimal.Int128, int64) {
	var low, high, count int64
	if len(nulls) == 0 {
		count = int64(len(values))
		for _, v := range values {
			low += int64(uint32(v))
			high += int64(v) >> 32
		}
	}
	for i, null := range nulls {
		keep := keepMask(null)
		v := int64(values[i]) & keep
		low += int64(uint32(v))
		high += v >> 32
		count -= keep
	}
	return decimal.Mul64(high, 1<<32).Add(decimal.FromInt64(low)), count
}

// redoWide takes back the wrapping additions of a batch and repeats them exactly.
func (a *narrowTotals[T]) redoWide(groups []uint32, arg *vector.Vector) {
	values := vector.Values[T](arg)
	for i, g := range groups {
		a.states[g].sum -= int64(values[i]) & keepMask(arg.IsNull(i))
	}
	for i, g := range groups {
		a.add(g, decimal.FromInt64(int64(values[i])&keepMask(arg.IsNull(i))))
	}
}

func (a *narrowTotals[T]) add(g uint32, x decimal.Int128) {
	s := &a.states[g]
	x = x.Add(decimal.FromInt64(s.sum))
	s.sum = int64(x.Lo)
	if x.IsInt64() && escape(s.sum) >= 0 {
		return
	}
	a.excess = vector.Extended(a.excess, len(a.states))
	s.sum, a.excess[g] = 0, a.excess[g].Add(x)
}

func (a *narrowTotals[T]) sum(g int) decimal.Int128 {
	sum := decimal.FromInt64(a.states[g].sum)
	if g < len(a.excess) {
		return sum.Add(a.excess[g])
	}
	return sum
}

func (a *narrowTotals[T]) Merge(other function.Accumulator, from, to []uint32) error {
	b := other.(*narrowTotals[T])
	for i, g := range from {
		s, more := &a.states[to[i]], b.states[g]
		s.count += more.count
		if sum := s.sum + more.sum; escape(sum) >= 0 && len(b.excess) == 0 {
			s.sum = sum
		} else {
			a.add(to[i], b.sum(int(g)))
		}
	}
	return nil
}

func (a *narrowTotals[T]) Finish(out *vector.Vector, from, to int) error {
	return a.finish(out, from, to, func(g int) total { return totalOf(a.sum(g), a.states[g].count) })
}

func (a *narrowTotals[T]) Size() int64 { return a.flat.Size() + sizeOf(a.excess) }

// wideTotals sums decimals of more than 18 digits.
type wideTotals struct {
	flat[total]
	finish   finisher
	hadLarge bool // a value was too large for lanes
}

func (a *wideTotals) Update(groups []uint32, args []*vector.Vector, n int) error {
	states, values, nulls := a.states, vector.Values[decimal.Int128](args[0])[:n], args[0].Nulls
	switch {
	case len(nulls) != 0:
		for i, v := range values {
			s, keep := &states[groupOf(groups, i)], keepMask(nulls[i])
			*s = s.plus(totalOf(decimal.Int128{Lo: v.Lo & uint64(keep), Hi: v.Hi & keep}, -keep))
		}
	case groups == nil:
		s := states[0]
		for _, v := range values {
			s = s.plus(totalOf(v, 1))
		}
		states[0] = s
	case !a.hadLarge && inLanes(len(states), n) && a.addInLanes(groups[:n], values):
	default:
		for i, g := range groups[:n] {
			s := &states[g]
			*s = s.plus(totalOf(values[i], 1))
		}
	}
	return nil
}

func (a *wideTotals) Merge(other function.Accumulator, from, to []uint32) error {
	states := other.(*wideTotals).states
	for i, g := range from {
		a.states[to[i]] = a.states[to[i]].plus(states[g])
	}
	return nil
}

func (a *wideTotals) Finish(out *vector.Vector, from, to int) error {
	return a.finish(out, from, to, func(g int) total { return a.states[g] })
}

type floatState struct {
	sum   float64
	count int64
}

// floatTotals sums doubles, in the order of the rows.
type floatTotals struct {
	flat[floatState]
	average bool
	// counted is how many of the first groups have a value. A sum needs no more of their counts.
	counted int
}

func (a *floatTotals) Update(groups []uint32, args []*vector.Vector, n int) error {
	states, values, nulls := a.states, vector.Values[float64](args[0])[:n], args[0].Nulls
	switch {
	case len(nulls) != 0:
		addFloatsMasked(states, groups, vector.Values[int64](args[0]), nulls)
	case groups == nil:
		sum := states[0].sum
		for _, v := range values {
			sum += v
		}
		states[0] = floatState{sum, states[0].count + int64(n)}
	default:
		addFloats(states, groups[:n], values)
		if a.average || !a.allCounted() {
			for _, g := range groups[:n] {
				states[g].count++
			}
		}
	}
	return nil
}

func (a *floatTotals) allCounted() bool {
	for a.counted < len(a.states) && a.states[a.counted].count > 0 {
		a.counted++
	}
	return a.counted == len(a.states)
}

// addFloats leaves the counts alone.
func addFloats(states []floatState, groups []uint32, values []float64) {
	add := func(g uint32, value float64) { states[g].sum += value }
	values = values[:len(groups)]
	i := 0
	for ; i+4 <= len(groups); i += 4 {
		g, v := groups[i:i+4:i+4], values[i:i+4:i+4]
		add(g[0], v[0])
		add(g[1], v[1])
		add(g[2], v[2])
		add(g[3], v[3])
	}
	for ; i < len(groups); i++ {
		add(groups[i], values[i])
	}
}

// addFloatsMasked takes the bits of the doubles, and adds zero for a NULL.
func addFloatsMasked(states []floatState, groups []uint32, values []int64, nulls []bool) {
	nulls = nulls[:len(values)]
	if groups == nil {
		s := states[0]
		for i, v := range values {
			s = s.plusMasked(v, keepMask(nulls[i]))
		}
		states[0] = s
		return
	}
	for i, g := range groups[:len(values)] {
		s := &states[g]
		*s = s.plusMasked(values[i], keepMask(nulls[i]))
	}
}

func (s floatState) plusMasked(value, keep int64) floatState {
	return floatState{s.sum + math.Float64frombits(uint64(value&keep)), s.count - keep}
}

func (a *floatTotals) Merge(other function.Accumulator, from, to []uint32) error {
	states := other.(*floatTotals).states
	for i, g := range from {
		s := &a.states[to[i]]
		s.sum += states[g].sum
		s.count += states[g].count
	}
	return nil
}

func (a *floatTotals) Finish(out *vector.Vector, from, to int) error {
	return appendResults(out, from, to, func(g int) (float64, error) {
		s := a.states[g]
		if a.average {
			s.sum /= float64(s.count)
		}
		return s.sum, nullUnless(s.count > 0)
	})
}
