package hashtable

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threshold"
)

// Index finds the rows of a join's build side by key. Rows are numbered from 1,
// so that 0 can mean none; row 0 of the key columns is never found.
type Index struct {
	// Next gives each row the next one with the same key, or 0. It is nil when no key repeats.
	Next []uint32

	keys   []*vector.Vector
	exact  bool // equal hashes prove the keys equal, and the first key has no NULL
	seed   uint64
	poll   func()
	limits *threshold.Set
	// Integers from a narrow range need no hash: direct[key-lowest] is their first row.
	direct []uint32
	lowest int64
	// Other keys are in regions, which workers fill side by side.
	regions []slots
}

// Parallel runs tasks, perhaps at the same time.
type Parallel func(tasks int, run func(task int))

const buildStep = 4096

// NewIndex indexes flat key columns. Rows that are marked in skip, which may be empty, are left out.
// poll is called now and then, and may panic to end the work.
func NewIndex(keys []*vector.Vector, skip []bool, workers int, parallel Parallel, poll func(), limits *threshold.Set) *Index {
	ix := &Index{keys: keys, poll: poll, limits: limits, exact: !hasUnskippedNull(keys[0], skip)}
	if ix.exact && len(keys) == 1 && keys[0].Type.Storage().IsInteger() {
		low, high := IntegerRange(keys[0], 1)
		if low <= high && uint64(high-low) < uint64(max(limits.DirectRange, limits.DirectRangePerRow*keys[0].Len)) {
			ix.buildDirect(low, high, workers, parallel)
			return ix
		}
	}
	for ix.buildHashed(skip, workers, parallel); !ix.exact && ix.hasCollision(); ix.buildHashed(skip, workers, parallel) {
		ix.seed++
	}
	return ix
}

func typesOf(keys []*vector.Vector) []*types.Type {
	all := make([]*types.Type, len(keys))
	for i, key := range keys {
		all[i] = key.Type
	}
	return all
}

func hasUnskippedNull(key *vector.Vector, skip []bool) bool {
	return len(skip) == 0 && key.HasNulls() && vector.AnyMark(key.Nulls[1:])
}

// Size returns the bytes held beyond the keys.
func (ix *Index) Size() int64 {
	size := 4 * (len(ix.Next) + len(ix.direct))
	for _, region := range ix.regions {
		size += slotSize * len(region)
	}
	return int64(size)
}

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

func (ix *Index) buildDirect(low, high int64, workers int, parallel Parallel) {
	// The extra element stays 0, and answers for every key outside the range.
	key := ix.keys[0]
	ix.lowest = low
	ix.direct = vector.Extended(ix.direct, int(high-low)+2)
	regions := ix.regionCount(workers)
	shift := max(bits.Len64(uint64(high-low))-bits.Len(uint(regions-1)), 0)
	rows := sortByRegion(key.Len, regions, parallel, func(targets []uint32, from int) {
		var part vector.Vector
		part.Slice(key, from, from+len(targets))
		eachInteger(&part, 0, func(at int, values []uint64, nulls []bool) {
			for i, value := range values {
				targets[at+i] = uint32((value - uint64(low)) >> shift)
				if len(nulls) > 0 && nulls[i] {
					targets[at+i] = uint32(regions)
				}
			}
		})
	})
	next := sync.OnceValue(func() []uint32 {
		ix.Next = vector.Extended([]uint32(nil), key.Len)
		return ix.Next
	})
	parallel(regions, func(region int) {
		for own := range rows.of(region) {
			ix.poll()
			switch key.Type.Storage() {
			case types.StoreInt64:
				linkDirect(ix, vector.Values[int64](key), own, next)
			case types.StoreInt32:
				linkDirect(ix, vector.Values[int32](key), own, next)
			case types.StoreInt16:
				linkDirect(ix, vector.Values[int16](key), own, next)
			default:
				linkDirect(ix, vector.Values[int8](key), own, next)
			}
		}
	})
}

// linkDirect puts rows at the heads of their chains, the last first. next makes the links when the first key repeats.
func linkDirect[T vector.Integer](ix *Index, keys []T, rows []uint32, next func() []uint32) {
	var links []uint32
	for _, row := range slices.Backward(rows) {
		first := &ix.direct[int64(keys[row])-ix.lowest]
		if *first != 0 {
			if links == nil {
				links = next()
			}
			links[row] = *first
		}
		*first = row
	}
}

// regionCount returns how many parts of the index workers build side by side, which is a power of two.
func (ix *Index) regionCount(workers int) int {
	regions := 1
	for regions < workers && 2*regions*ix.limits.RegionRows <= ix.keys[0].Len {
		regions *= 2
	}
	return regions
}

func (ix *Index) buildHashed(skip []bool, workers int, parallel Parallel) {
	n := ix.keys[0].Len
	hashes := vector.Resized([]uint64(nil), n)
	ix.regions = make([]slots, ix.regionCount(workers))
	var lossy, repeats atomic.Bool
	rows := sortByRegion(n, len(ix.regions), parallel, func(targets []uint32, start int) {
		hasher := Hasher{seed: ix.seed}
		whole := vector.Batch{Columns: ix.keys}
		part := vector.NewBatch(typesOf(ix.keys))
		for from, end := start, start+len(targets); from < end; from += buildStep {
			part.Slice(&whole, from, min(from+buildStep, end))
			copy(hashes[from:], hasher.Hash(part.Columns, part.Len))
		}
		for i := range targets {
			targets[i] = uint32(ix.regionOf(hashes[start+i]))
			if len(skip) > 0 && skip[start+i] {
				targets[i] = uint32(len(ix.regions))
			}
		}
		lossy.CompareAndSwap(false, hasher.lossy)
	})
	ix.exact = ix.exact && !lossy.Load()
	ix.Next = vector.Extended([]uint32(nil), n)
	parallel(len(ix.regions), func(region int) {
		if ix.fillRegion(region, hashes, rows) {
			repeats.Store(true)
		}
	})
	if !repeats.Load() {
		ix.Next = nil
	}
}

func (ix *Index) regionOf(hash uint64) int { return int(hash>>16) & (len(ix.regions) - 1) }

// fillRegion reports whether any key repeats.
func (ix *Index) fillRegion(region int, hashes []uint64, rows regionRows) (repeats bool) {
	count := 0
	for own := range rows.of(region) {
		count += len(own)
	}
	table := newSlots(max(count+count*3/4, min(4*count, cachedSlots)) + 2)
	ix.regions[region] = table
	var buffer [warmStep]uint64
	for own := range rows.of(region) {
		ix.poll()
		for ; len(own) > 0; own = own[:max(len(own)-warmStep, 0)] {
			last := own[max(len(own)-warmStep, 0):]
			vector.Gather(buffer[:], hashes, last)
			table.warm(buffer[:len(last)])
			for i, row := range slices.Backward(last) {
				s := table.seek(buffer[i])
				if s.value != 0 {
					ix.Next[row] = s.value
					repeats = true
				}
				*s = newSlot(buffer[i], row)
			}
		}
	}
	return repeats
}

// hasCollision reports whether different keys were chained for having one hash.
func (ix *Index) hasCollision() bool {
	var rows, next []uint32
	var differ []bool
	for from := 0; from < len(ix.Next); from += buildStep {
		ix.poll()
		rows, next = rows[:0], next[:0]
		for i, other := range ix.Next[from:min(from+buildStep, len(ix.Next))] {
			if other != 0 {
				rows = append(rows, uint32(from+i))
				next = append(next, other)
			}
		}
		differ = vector.Extended(differ[:0], len(rows))
		for _, key := range ix.keys {
			vector.Differ(differ, key, rows, key, next)
		}
		if slices.Contains(differ, true) {
			return true
		}
	}
	return false
}
