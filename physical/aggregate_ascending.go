package physical

import (
	"github.com/gsql/gsql/physical/hashtable"
)

// groupRange is groups [from, to) of a table.
type groupRange struct {
	table    *groupTable
	from, to int
}

// finishAscending serves input that is in the order of its key. The workers' tables then take turns at long stretches
// of keys, and share only a key where a stretch ends. It reports false, with nothing changed, if they do not.
func (r *aggregation) finishAscending(tables []*groupTable) (bool, error) {
	groups := make([]*hashtable.Groups, len(tables))
	for i, t := range tables {
		groups[i] = t.groups
	}
	stretches := hashtable.Stretches(groups, r.x.Thresholds.StretchGroups)
	if stretches == nil {
		return false, nil
	}
	var ranges []groupRange
	for _, s := range stretches {
		t := tables[s.Table]
		if s.Continues {
			last := ranges[len(ranges)-1]
			if err := last.table.mergeStates(t, []uint32{uint32(s.From)}, []uint32{uint32(last.to - 1)}); err != nil {
				return true, err
			}
			s.From++
		}
		for from := s.From; from < s.To; from += r.x.taskRows() {
			ranges = append(ranges, groupRange{t, from, min(from+r.x.taskRows(), s.To)})
		}
	}
	results := newPerWorker(r.x, r.newResult)
	return true, r.x.parallel(&r.node, len(ranges), func(w *worker, i int) error {
		return ranges[i].table.emit(w, results.of(w), ranges[i].from, ranges[i].to)
	})
}
