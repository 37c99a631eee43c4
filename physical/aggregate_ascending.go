package physical

import (
	"github.com/gsql/gsql/physical/hashtable"
)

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
		ranges = r.appendRanges(ranges, t, s.From, s.To)
	}
	return true, r.emitRanges(ranges)
}
