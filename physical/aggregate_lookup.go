package physical

import (
	"sync"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/hashtable"
)

// paysToLookUp holds for few tables, as each is searched for the groups of all after it,
// and for light states, which workers take turns to add.
func (r *aggregation) paysToLookUp(tables []*groupTable) bool {
	const heaviestState = 128
	for _, t := range tables {
		if t.stateSize() > int64(heaviestState*len(t.states)*t.len()) {
			return false
		}
	}
	return len(tables) <= r.x.Thresholds.LookedUpTables
}

// finishByLookup merges tables without copying a key. A group's states are added to the
// first table that has it. If that is its own, it is handed on from there.
func (r *aggregation) finishByLookup(tables []*groupTable) error {
	err := r.x.parallel(&r.node, len(tables), func(_ *worker, i int) error {
		if i > 0 {
			tables[i].groups.KeepHashes()
		}
		if i < len(tables)-1 {
			tables[i].groups.Index()
		}
		return nil
	})
	ranges := r.appendRanges(nil, tables[0], 0, tables[0].len())
	for i := 1; i < len(tables) && err == nil; i++ {
		own := r.appendRanges(nil, tables[i], 0, tables[i].len())
		err = r.mergeKnown(own, tables[:i])
		ranges = append(ranges, own...)
	}
	if err != nil {
		return err
	}
	return r.emitRanges(ranges)
}

// lookup is one worker's search of other tables.
type lookup struct {
	views        []*hashtable.Groups
	known, found []uint32
}

// mergeKnown adds to the earlier tables the groups that they have, and leaves the ranges with the others.
func (r *aggregation) mergeKnown(ranges []groupRange, earlier []*groupTable) error {
	locks := make([]sync.Mutex, len(earlier))
	lookups := newPerWorker(r.x, func() *lookup {
		return &lookup{views: expr.Map(earlier, func(t *groupTable) *hashtable.Groups { return t.groups.View() })}
	})
	return r.x.parallel(&r.node, len(ranges), func(w *worker, task int) error {
		own, l := &ranges[task], lookups.of(w)
		unknown := vector.Sequence(nil, own.from, own.to-own.from)
		for i := 0; i < len(earlier) && len(unknown) > 0; i++ {
			unknown = l.divide(unknown, l.views[i].AssignFrom(own.table.groups, unknown))
			if err := l.merge(earlier[i], own.table, &locks[i]); err != nil {
				return err
			}
		}
		if len(unknown) < own.to-own.from {
			own.only = unknown
		}
		return nil
	})
}

// divide notes the groups that have an id in the other table, and narrows groups to the rest.
func (l *lookup) divide(groups, ids []uint32) []uint32 {
	l.known = vector.Resized(l.known, len(groups))
	l.found = vector.Resized(l.found, len(groups))
	known, unknown := 0, 0
	for i, id := range ids {
		l.known[known] = groups[i]
		l.found[known] = id
		groups[unknown] = groups[i]
		known += vector.Bit(id != hashtable.NoGroup)
		unknown += vector.Bit(id == hashtable.NoGroup)
	}
	l.known = l.known[:known]
	l.found = l.found[:known]
	return groups[:unknown]
}

func (l *lookup) merge(into, from *groupTable, lock *sync.Mutex) error {
	lock.Lock()
	defer lock.Unlock()
	return into.mergeStates(from, l.known, l.found)
}
