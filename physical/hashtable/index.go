package hashtable

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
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
	direct *directIndex // for integers that lie close together
	// Other keys are in regions, which workers fill side by side.
	regions []slots
	linking sync.Once
}

const buildStep = 4096

// zeros returns n of them. Fresh memory is slow to touch, so workers share that.
func zeros[T uint32 | uint64](n int, parallel threads.Parallel) []T {
	const step = 1 << 18
	if n <= step {
		return vector.Extended([]T(nil), n)
	}
	all := machine.Uncleared[T](n)
	parallel((n+step-1)/step, func(part int) { clear(all[part*step : min((part+1)*step, n)]) })
	return all
}

// links returns Next, which is made when the first key repeats.
func (ix *Index) links() []uint32 {
	ix.linking.Do(func() { ix.Next = vector.Extended([]uint32(nil), ix.keys[0].Len) })
	return ix.Next
}

// NewIndex indexes flat key columns. Rows that are marked in skip, which may be empty, are left out.
// poll is called now and then, and may panic to end the work.
func NewIndex(keys []*vector.Vector, skip []bool, workers int, parallel threads.Parallel, poll func(), limits *threshold.Set) *Index {
	ix := &Index{keys: keys, poll: poll, limits: limits, exact: !hasUnskippedNull(keys[0], skip)}
	if ix.exact && len(keys) == 1 && keys[0].Type.Storage().IsInteger() {
		low, high := keyRange(keyBlocks(keys[0]), parallel)
		if low <= high && uint64(high-low) < uint64(max(limits.DirectRange, limits.RankedRangePerRow*keys[0].Len)) {
			ix.buildDirect(low, high, workers, parallel)
			return ix
		}
	}
	for ix.buildHashed(skip, workers, parallel); !ix.exact && ix.hasCollision(parallel); ix.buildHashed(skip, workers, parallel) {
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
	size := 4 * len(ix.Next)
	if ix.direct != nil {
		size += 4*len(ix.direct.first) + 8*len(ix.direct.keys) + 4*len(ix.direct.before)
	}
	for _, region := range ix.regions {
		size += slotSize * len(region)
	}
	return int64(size)
}

// regionCount returns how many parts of the index workers build side by side, which is a power of two.
func (ix *Index) regionCount(workers int) int {
	regions := 1
	for regions < workers && 2*regions*ix.limits.RegionRows <= ix.keys[0].Len {
		regions *= 2
	}
	return regions
}

func (ix *Index) buildHashed(skip []bool, workers int, parallel threads.Parallel) {
	n := ix.keys[0].Len
	hashes := vector.Resized([]uint64(nil), n)
	ix.regions = make([]slots, ix.regionCount(workers))
	var lossy atomic.Bool
	rows := sortByRegion(n, len(ix.regions), parallel, func(targets []uint32, start int) {
		hasher := Hasher{seed: ix.seed}
		whole := vector.Batch{Columns: ix.keys}
		part := vector.NewBatch(typesOf(ix.keys))
		for from, end := start, start+len(targets); from < end; from += buildStep {
			part.Slice(&whole, from, min(from+buildStep, end))
			copy(hashes[from:], hasher.Hash(part.Columns, part.Len))
		}
		for i := range targets {
			targets[i] = uint32(regionOf(hashes[start+i], ix.regions))
			if len(skip) > 0 && skip[start+i] {
				targets[i] = uint32(len(ix.regions))
			}
		}
		lossy.CompareAndSwap(false, hasher.lossy)
	})
	ix.exact = ix.exact && !lossy.Load()
	ix.Next, ix.linking = nil, sync.Once{}
	parallel(len(ix.regions), func(region int) { ix.fillRegion(region, hashes, rows) })
}

func regionOf(hash uint64, regions []slots) int { return int(hash>>16) & (len(regions) - 1) }

// overflowed is set, beside the row, in a slot that is the home of a hash which lies further on.
// Without it, a lookup is settled by that slot alone.
const overflowed = 1 << 31

func (ix *Index) fillRegion(region int, hashes []uint64, rows regionRows) {
	count := 0
	for own := range rows.of(region) {
		count += len(own)
	}
	table := newSlots(max(count+count*3/4, min(4*count, cachedSlots)) + 2)
	ix.regions[region] = table
	var buffer [warmStep]uint64
	for some := range rows.backward(region, ix.poll) {
		vector.Gather(buffer[:], hashes, some)
		table.warm(buffer[:len(some)])
		ix.enter(table, some, buffer[:])
	}
}

// enter puts rows at the heads of their chains, the last first.
func (ix *Index) enter(table slots, rows []uint32, hashes []uint64) {
	var links []uint32
	for i, row := range slices.Backward(rows) {
		home, s := &table[table.home(hashes[i])], table.seek(hashes[i])
		if s.value != 0 {
			if links == nil {
				links = ix.links()
			}
			links[row] = s.value &^ overflowed
		}
		*s = newSlot(hashes[i], row|s.value&overflowed)
		home.value |= overflowed * uint32(vector.Bit(s != home))
	}
}

// hasCollision reports whether different keys were chained for having one hash.
func (ix *Index) hasCollision(parallel threads.Parallel) bool {
	var found atomic.Bool
	parallel((len(ix.Next)+blockRows-1)/blockRows, func(block int) {
		ix.poll()
		from := block * blockRows
		var rows, next []uint32
		for i, other := range ix.Next[from:min(from+blockRows, len(ix.Next))] {
			if other != 0 {
				rows = append(rows, uint32(from+i))
				next = append(next, other)
			}
		}
		differ := make([]bool, len(rows))
		for _, key := range ix.keys {
			vector.Differ(differ, key, rows, key, next)
		}
		found.CompareAndSwap(false, vector.AnyMark(differ))
	})
	return found.Load()
}
