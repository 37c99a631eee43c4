package physical

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/search"
	"github.com/gsql/gsql/physical/sorting"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/physical/threads"
	"github.com/gsql/gsql/physical/threshold"
)

// joinTable is rows of a build side, ready to be matched. They are numbered
// from 1. Row 0 means no match, and is all NULL if the join pads with it.
//
// Every algorithm finds a probe row's first candidate in a way of its own: by
// hash, by merging, or, without keys, as row 1. next chains the rest.
type joinTable struct {
	rows   *vector.Batch
	keys   []*vector.Vector
	index  *hashtable.Index // nil for a merge or a nested loop
	next   []uint32         // nil when no row has a successor
	search search.Index     // if not nil, it finds candidates faster than next does

	hasNulls []bool   // per column, row 0 aside
	dictIDs  []uint64 // per column, as it leaves the join as a dictionary
	narrowed []narrowing
	matched  []atomic.Bool
	size     int64
	limits   *threshold.Set
}

// newTable moves chunks [from, to) of a spool into a table. w is nil unless it is called from a worker.
func (r *joining) newTable(w *worker, source *spool.Spool, from, to int, parallel threads.Parallel) (t *joinTable, err error) {
	t = &joinTable{limits: r.x.Thresholds}
	indexes := r.side(r.build).indexes(r.keys[r.build])
	if t.rows, err = r.load(w, source, from, to, indexes, parallel); err != nil {
		return nil, err
	}
	t.keys = t.rows.Pick(nil, indexes)
	t.narrowed = make([]narrowing, len(t.rows.Columns))
	for _, column := range t.rows.Columns {
		t.hasNulls = append(t.hasNulls, column.HasNulls() && vector.AnyMark(column.Nulls[1:]))
		t.dictIDs = append(t.dictIDs, 0)
		if w == nil || t.rows.Len <= t.limits.PartitionDictionaryRows {
			t.dictIDs[len(t.dictIDs)-1] = vector.NewDictID()
		}
	}
	switch {
	case len(t.keys) == 0 || r.algorithm == optimizer.SortMerge:
		t.chainEqualRows()
	case w == nil:
		t.index = hashtable.NewIndex(t.keys, unmatchable(t.keys, r.nullSafe), r.x.Workers, parallel, r.x.poll, t.limits)
	default:
		t.index = hashtable.NewIndex(t.keys, unmatchable(t.keys, r.nullSafe), 1, parallel, r.x.poll, t.limits)
	}
	if r.reportsBuild() {
		t.matched = make([]atomic.Bool, t.rows.Len)
	}
	t.size = t.rows.Size() + int64(4*(len(t.next)+len(t.matched)))
	if t.index != nil {
		t.next = t.index.Next
		t.size += t.index.Size()
	}
	t.search = r.newSearch(t, parallel)
	if t.search != nil {
		t.size += t.search.Size()
	}
	r.account.Add(t.size)
	return t, nil
}

func (r *joining) load(w *worker, source *spool.Spool, from, to int, keys []int, parallel threads.Parallel) (*vector.Batch, error) {
	if source.Bytes < r.x.Thresholds.ParallelCopyBytes {
		parallel = threads.Inline
	}
	rows, err := source.Whole(from, to, parallel)
	if err != nil {
		return nil, err
	}
	if r.kind.Preserves(r.probe()) {
		for _, column := range rows.Columns {
			column.SetNull(0)
		}
	}
	if r.algorithm != optimizer.SortMerge || rows.Len == 1 {
		return rows, nil
	}
	sorter := r.x.newSorter(sorting.Ascending(keys))
	sorter.Poll = w.poll
	order := sorter.Order(rows)
	sorted := vector.NewBatch(source.Types)
	sorted.AppendRows(rows, slices.Insert(slices.DeleteFunc(order, func(row uint32) bool { return row == 0 }), 0, 0))
	return sorted, nil
}

// unmatchable marks the rows with a NULL in a key that is compared by `=`.
func unmatchable(keys []*vector.Vector, nullSafe []bool) []bool {
	var marks vector.Vector
	for i, key := range keys {
		if !nullSafe[i] {
			marks.MergeNulls(key)
		}
	}
	return marks.Nulls
}

// chainEqualRows links each row to the next while their keys are equal. Without keys all are.
func (t *joinTable) chainEqualRows() {
	changes := make([]bool, t.rows.Len)
	vector.Changes(changes, t.keys)
	for row := 2; row < len(changes); row++ {
		if !changes[row] {
			t.next = vector.Extended(t.next, len(changes))
			t.next[row-1] = uint32(row)
		}
	}
}

// merge finds the first match of each of the sorted, flat probe keys, moving through both sides once.
func (t *joinTable) merge(first []uint32, keys []*vector.Vector, changes []bool) {
	compare := func(row, probe int) int {
		for i, key := range keys {
			if order := vector.Compare(t.keys[i], row, key, probe); order != 0 {
				return order
			}
		}
		return 0
	}
	vector.Changes(changes, keys)
	at, match := 1, uint32(0)
	for probe, changed := range changes {
		if changed {
			// Steps double, so that a few probe rows pass over many build rows quickly.
			step := 1
			for ; at+step <= t.rows.Len && compare(at+step-1, probe) < 0; step *= 2 {
				at += step
			}
			at += sort.Search(min(step-1, t.rows.Len-at), func(i int) bool { return compare(at+i, probe) >= 0 })
			match = 0
			if at < t.rows.Len && compare(at, probe) == 0 {
				match = uint32(at)
			}
		}
		first[probe] = match
	}
}
