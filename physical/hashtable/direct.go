package hashtable

import (
	"math/bits"
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
)

// directIndex finds integers without a hash, so keys that come in order also read it in order.
// A key's place is its distance from the lowest or, if most of the range is unused, its rank among the keys.
type directIndex struct {
	lowest  int64
	outside uint64   // the distance that stands for every key beyond the range
	first   []uint32 // the first row, by place
	ranks
}

// ranks has a bit for each distance that is a key and, for each word of them, how many keys lie before it.
type ranks struct {
	keys   []uint64
	before []uint32
}

// rank counts from 1, and is 0 for a distance that is no key.
func (r ranks) rank(distance uint64) uint32 {
	upTo := r.keys[distance/64] << (63 - distance%64)
	return (r.before[distance/64] + uint32(bits.OnesCount64(upTo))) & uint32(int64(upTo)>>63)
}

func (ix *Index) buildDirect(low, high int64, workers int, parallel threads.Parallel) {
	key := ix.keys[0]
	d := &directIndex{lowest: low, outside: uint64(high-low) + 1}
	ix.direct = d
	regions := ix.regionCount(workers)
	const wordShift = 6 // no two regions share a word of keys
	shift := max(bits.Len64(uint64(high-low))-bits.Len(uint(regions-1)), wordShift)
	rows := sortByRegion(key.Len, regions, parallel, func(targets []uint32, from int) {
		var part vector.Vector
		part.Slice(key, from, from+len(targets))
		eachInteger(&part, func(at int, values []uint64, nulls []bool) {
			for i, value := range values {
				targets[at+i] = uint32((value - uint64(low)) >> shift)
				if len(nulls) > 0 && nulls[i] {
					targets[at+i] = uint32(regions)
				}
			}
		})
	})
	eachKey := func(visit func(rows []uint32, distances []uint64)) {
		parallel(regions, func(region int) {
			var buffer [warmStep]uint64
			for some := range rows.backward(region, ix.poll) {
				visit(some, d.distances(buffer[:len(some)], key, some))
			}
		})
	}
	places := int(d.outside) + 1
	if places > max(ix.limits.DirectRange, ix.limits.DirectRangePerRow*key.Len) {
		d.keys = zeros[uint64](int(d.outside/64)+1, parallel)
		eachKey(d.mark)
		places = d.countKeys(parallel) + 1
	}
	d.first = zeros[uint32](places, parallel)
	eachKey(func(rows []uint32, distances []uint64) { d.link(rows, distances, ix.links) })
}

// distances fills dst for the listed rows of key.
func (d *directIndex) distances(dst []uint64, key *vector.Vector, rows []uint32) []uint64 {
	switch key.Type.Storage() {
	case types.StoreInt8:
		gatherDistances(dst, vector.Values[int8](key), rows, d.lowest)
	case types.StoreInt16:
		gatherDistances(dst, vector.Values[int16](key), rows, d.lowest)
	case types.StoreInt32:
		gatherDistances(dst, vector.Values[int32](key), rows, d.lowest)
	default:
		gatherDistances(dst, vector.Values[int64](key), rows, d.lowest)
	}
	return dst
}

func gatherDistances[T vector.Integer](dst []uint64, keys []T, rows []uint32, lowest int64) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = uint64(int64(keys[row]) - lowest)
	}
}

func (d *directIndex) mark(_ []uint32, distances []uint64) {
	for _, distance := range distances {
		d.keys[distance/64] |= 1 << (distance % 64)
	}
}

// countKeys fills before, and returns how many keys there are.
func (d *directIndex) countKeys(parallel threads.Parallel) int {
	const step = 1 << 17
	d.before = vector.Resized(d.before, len(d.keys))
	parts := slices.Collect(slices.Chunk(d.keys, step))
	starts := make([]int, len(parts)+1)
	parallel(len(parts), func(part int) { starts[part+1] = countBits(parts[part]) })
	for part := range parts {
		starts[part+1] += starts[part]
	}
	parallel(len(parts), func(part int) {
		before, keys := d.before[part*step:], starts[part]
		for i, word := range parts[part] {
			before[i] = uint32(keys)
			keys += bits.OnesCount64(word)
		}
	})
	return starts[len(parts)]
}

func countBits(words []uint64) (n int) {
	for _, word := range words {
		n += bits.OnesCount64(word)
	}
	return n
}

// link puts rows at the heads of their chains, the last first.
func (d *directIndex) link(rows []uint32, places []uint64, next func() []uint32) {
	for i := 0; d.keys != nil && i < len(places); i++ {
		places[i] = uint64(d.rank(places[i]))
	}
	var links []uint32
	for i, row := range slices.Backward(rows) {
		first := &d.first[places[i]]
		if *first != 0 {
			if links == nil {
				links = next()
			}
			links[row] = *first
		}
		*first = row
	}
}

func (d *directIndex) find(first []uint32, key *vector.Vector) {
	switch key.Type.Storage() {
	case types.StoreInt8:
		lookUpDirect(first, d, vector.Values[int8](key))
	case types.StoreInt16:
		lookUpDirect(first, d, vector.Values[int16](key))
	case types.StoreInt32:
		lookUpDirect(first, d, vector.Values[int32](key))
	default:
		lookUpDirect(first, d, vector.Values[int64](key))
	}
}

func lookUpDirect[T vector.Integer](first []uint32, d *directIndex, keys []T) {
	byPlace, ranks, lowest, outside := d.first, d.ranks, d.lowest, d.outside
	if ranks.keys == nil {
		for i, key := range keys[:len(first)] {
			first[i] = byPlace[clamp(uint64(int64(key)-lowest), outside)]
		}
		return
	}
	for i, key := range keys[:len(first)] {
		first[i] = ranks.rank(clamp(uint64(int64(key)-lowest), outside))
	}
	vector.Gather(first, byPlace, first)
}

// clamp is min without a branch, which the compiler would keep in front of a load.
func clamp(x, most uint64) uint64 { return x ^ (x^most)&-uint64(vector.Bit(x > most)) }
