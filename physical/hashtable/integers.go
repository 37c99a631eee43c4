package hashtable

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
)

// eachInteger calls f with the rows of a flat integer vector, widened, some at a time.
func eachInteger(v *vector.Vector, f func(from int, values []uint64, nulls []bool)) {
	var hasher Hasher
	var part vector.Vector
	words := make([]uint64, min(buildStep, v.Len))
	for from := 0; from < v.Len; from += buildStep {
		part.Slice(v, from, min(from+buildStep, v.Len))
		hasher.flatWords(words[:part.Len], &part)
		f(from, words[:part.Len], part.Nulls)
	}
}

// IntegerRange returns the least and the greatest value of a flat vector. Without any, low is above high.
func IntegerRange(v *vector.Vector) (low, high int64) {
	switch v.Type.Storage() {
	case types.StoreInt64:
		return rangeOf(vector.Values[int64](v), v.Nulls)
	case types.StoreInt32:
		return rangeOf(vector.Values[int32](v), v.Nulls)
	case types.StoreInt16:
		return rangeOf(vector.Values[int16](v), v.Nulls)
	default:
		return rangeOf(vector.Values[int8](v), v.Nulls)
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

// keyBlocks cuts flat keys of a build side, from row 1 on, into the rows of one task each.
func keyBlocks(keys ...*vector.Vector) (blocks []*vector.Vector) {
	const rows = 4 * blockRows
	for _, key := range keys {
		for from := 1; from < key.Len; from += rows {
			block := &vector.Vector{}
			block.Slice(key, from, min(from+rows, key.Len))
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// keyRange is IntegerRange for all the blocks.
func keyRange(blocks []*vector.Vector, parallel threads.Parallel) (low, high int64) {
	lows, highs := make([]int64, len(blocks)), make([]int64, len(blocks))
	parallel(len(blocks), func(i int) { lows[i], highs[i] = IntegerRange(blocks[i]) })
	return slices.Min(append(lows, math.MaxInt64)), slices.Max(append(highs, math.MinInt64))
}
