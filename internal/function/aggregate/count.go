package aggregate

import (
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func bindCount(*function.Call) (*function.Bound, error) { return counting(nil, false), nil }

func bindCountIf(c *function.Call) (*function.Bound, error) {
	args, err := c.Expect(types.Boolean)
	return counting(args, true), err
}

func bindPairCount(c *function.Call) (*function.Bound, error) {
	args, err := c.Expect(types.Double)
	return counting(args, false), err
}

func counting(args []*types.Type, onlyTrue bool) *function.Bound {
	return &function.Bound{Args: args, Result: types.BigInt, Traits: function.Infallible | function.NeverNull,
		NewAccumulator: func() function.Accumulator { return &counter{onlyTrue: onlyTrue} }}
}

// counter counts the rows in which no argument is NULL.
type counter struct {
	flat[int64]
	onlyTrue bool // and in which the one argument is true
	skipped  vector.Vector
}

func (a *counter) Update(groups []uint32, args []*vector.Vector, n int) error {
	counts, skipped := a.states, a.skippedRows(args)
	switch {
	case groups == nil:
		counts[0] += int64(n - vector.CountMarks(skipped))
	case len(skipped) == 0 && inLanes(len(counts), n):
		countInLanes(counts, groups[:n])
	case len(skipped) == 0:
		for _, g := range groups[:n] {
			counts[g]++
		}
	default:
		skipped = skipped[:n]
		for i, g := range groups[:n] {
			counts[g] -= keepMask(skipped[i])
		}
	}
	return nil
}

// skippedRows marks the rows that do not count, or is empty if all do.
func (a *counter) skippedRows(args []*vector.Vector) []bool {
	if len(args) == 1 && !a.onlyTrue {
		return args[0].Nulls
	}
	a.skipped.Nulls = a.skipped.Nulls[:0]
	if a.onlyTrue {
		a.skipped.Nulls = vector.Truth(a.skipped.Nulls, args[0], false)
	}
	a.skipped.MergeNulls(args...)
	return a.skipped.Nulls
}

func (a *counter) Merge(other function.Accumulator, from, to []uint32) error {
	counts := other.(*counter).states
	for i, g := range from {
		a.states[to[i]] += counts[g]
	}
	return nil
}

func (a *counter) Finish(out *vector.Vector, from, to int) error {
	first := out.Len
	out.Resize(first + to - from)
	copy(vector.Values[int64](out)[first:], a.states[from:to])
	return nil
}
