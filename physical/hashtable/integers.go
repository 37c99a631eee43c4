package hashtable

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// eachInteger calls f with the rows of a flat integer vector from one on, widened, some at a time.
func eachInteger(v *vector.Vector, from int, f func(from int, values []uint64, nulls []bool)) {
	var hasher Hasher
	var part vector.Vector
	words := make([]uint64, min(buildStep, v.Len))
	for ; from < v.Len; from += buildStep {
		part.Slice(v, from, min(from+buildStep, v.Len))
		hasher.flatWords(words[:part.Len], &part)
		f(from, words[:part.Len], part.Nulls)
	}
}

// IntegerRange returns the least and the greatest value of a flat vector from a row on. Without any, low is above high.
func IntegerRange(v *vector.Vector, from int) (low, high int64) {
	nulls := v.Nulls[min(from, len(v.Nulls)):]
	switch v.Type.Storage() {
	case types.StoreInt64:
		return rangeOf(vector.Values[int64](v)[from:], nulls)
	case types.StoreInt32:
		return rangeOf(vector.Values[int32](v)[from:], nulls)
	case types.StoreInt16:
		return rangeOf(vector.Values[int16](v)[from:], nulls)
	default:
		return rangeOf(vector.Values[int8](v)[from:], nulls)
	}
}

func rangeOf[T vector.Integer](values []T, nulls []bool) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	for i, value := range values {
		// Once the bounds have settled this branch is never taken, which is cheaper than a chain of minimums.
		if v := int64(value); (v < low || v > high) && (len(nulls) == 0 || !nulls[i]) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

// keyRange is IntegerRange for the rows of a build side, a block to a task.
func keyRange(key *vector.Vector, parallel Parallel) (low, high int64) {
	const rows = 4 * blockRows
	if key.Len <= rows {
		return IntegerRange(key, 1)
	}
	blocks := (key.Len - 1 + rows - 1) / rows
	lows, highs := make([]int64, blocks), make([]int64, blocks)
	parallel(blocks, func(i int) {
		var part vector.Vector
		part.Slice(key, 1+i*rows, min(1+(i+1)*rows, key.Len))
		lows[i], highs[i] = IntegerRange(&part, 0)
	})
	return slices.Min(lows), slices.Max(highs)
}
