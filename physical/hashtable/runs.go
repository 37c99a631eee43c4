package hashtable

import (
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
)

// runs serves keys that repeat in neighbouring rows, as those of the lines of an order do. Only the first row of a run is looked up.
type runs struct {
	// pause is how many batches go by before the next look, which costs a pass over the keys.
	pause   int
	changes []bool
	heads   []uint32
	ids     []uint32
	keys    vector.Batch
}

// find reports whether the runs are long enough. keys then has the first row of each.
func (r *runs) find(keys []*vector.Vector, n int) bool {
	const batchesPerLook = 32
	if r.pause > 0 {
		r.pause--
		return false
	}
	r.pause = batchesPerLook
	r.changes = vector.Extended(r.changes[:0], n)
	for i, key := range keys {
		isTwin := i > 0 && key.Dict != nil && keys[i-1].Dict != nil && !key.HasNulls() && sameCodes(keys[i-1], key)
		if !isTwin && !vector.MayChange(r.changes, key) {
			return false
		}
	}
	r.heads = vector.Matching(r.heads, r.changes, true)
	if float64(n) < shortestPaying(keys)*float64(len(r.heads)) {
		return false
	}
	r.pause = 0
	if r.keys.Columns == nil {
		r.keys = *vector.NewBatch(typesOf(keys))
	}
	r.keys.Select(&vector.Batch{Columns: keys}, r.heads)
	return true
}

// shortestPaying returns the mean length from which runs pay, which is less for keys that are dear to hash and compare.
func shortestPaying(keys []*vector.Vector) float64 {
	if slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.Type.Width() == 0 }) {
		return 1.5
	}
	return 3
}

// spread gives each row the group of its run.
func (r *runs) spread(groups []uint32) []uint32 {
	r.ids = vector.Resized(r.ids, len(r.changes))
	ids, run := r.ids[:len(r.changes)], -1
	for i, changes := range r.changes {
		run += vector.Bit(changes)
		ids[i] = groups[run]
	}
	return ids
}
