package physical

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/sorting"
)

// groupLimit drops rows that are already known to rank below the top of their
// partition. It goes by the first word of the first sort key, and keeps ties.
type groupLimit struct {
	node
	from *logical.WindowGroupLimit
}

// rankScreen is one worker's part of a groupLimit.
type rankScreen struct {
	*logical.WindowGroupLimit
	key       sorting.Key
	partition []int
	groups    *hashtable.Groups // nil once screening is given up
	best      []uint64          // Limit rising words for each partition
	meter     memory.Meter

	expected     float64 // rows for this worker
	seen, passed int
	keys         []*vector.Vector
	flat         vector.Vector
	rows, ids    []uint32
	words        []uint64
	kept         *vector.Batch
}

func (op *groupLimit) run(x *driver, out consumer) error {
	input, account := op.inputs[0].base(), x.state(&op.node).account
	defer account.Release()
	out = picking(x, input.indexes(op.columns), out)
	return x.pull(&op.node, op.inputs[0], eachWorker(x, func() consumer {
		s := &rankScreen{
			WindowGroupLimit: op.from, key: sortKeys(input, op.from.Order)[0], partition: input.indexes(op.from.Partition),
			groups: hashtable.NewGroups(expr.Types(op.from.Partition), x.Thresholds), meter: memory.Meter{Account: account},
			kept: vector.NewBatch(expr.Types(input.columns)), expected: input.estimate.Rows / float64(x.Workers),
		}
		return func(w *worker, b *vector.Batch) error {
			if s.groups == nil {
				return out(w, b)
			}
			s.kept.Select(b, s.screen(b))
			s.giveUpUnlessItPays(b.Len, account.Share()/int64(8*x.Workers), x.Thresholds.GroupLimitTrial)
			return out(w, s.kept)
		}
	}))
}

func (s *rankScreen) giveUpUnlessItPays(lastRows int, room int64, trial int) {
	size := s.groups.Size() + int64(8*cap(s.best))
	// One early look is all: keys that come round in turn would, as their second round begins, seem to be chance repeats.
	isEarlyLook := s.seen > trial/16 && s.seen-lastRows <= trial/16
	hasHadItsChance := s.seen > trial || (isEarlyLook && s.expectsSmallPartitions())
	if size > room || (hasHadItsChance && 10*s.passed > 9*s.seen) {
		s.groups = nil
		s.best = nil
		size = 0
	}
	s.meter.Set(size)
}

// expectsSmallPartitions reports whether partitions will hardly outgrow the limit. Of n rows in
// far more than n partitions, about n*n/2 divided by their number come to one that has a row already.
func (s *rankScreen) expectsSmallPartitions() bool {
	seen, repeats := float64(s.seen), float64(s.seen-s.groups.Keys.Len)
	const fewestRepeats = 64 // with fewer, the keys may not come by chance
	partitions := seen * seen / 2 / max(repeats, 1)
	return repeats >= fewestRepeats && s.expected/partitions <= float64(2*s.Limit)
}

func (s *rankScreen) screen(b *vector.Batch) []uint32 {
	key, top := s.key, s.Limit
	column := b.Columns[key.Index].Flat(&s.flat)
	s.rows = vector.Sequence(s.rows, 0, b.Len)
	s.words = vector.Resized(s.words, b.Len)
	sorting.Words(s.words, column, s.rows, 0, key.Descending)
	for i, null := range column.Nulls {
		if null {
			s.words[i] = uint64(vector.Bit(key.NullsFirst)) - 1
		}
	}
	s.ids = vector.Extended(s.ids, b.Len)
	ids := s.ids[:b.Len]
	if len(s.partition) > 0 {
		s.keys = b.Pick(s.keys, s.partition)
		ids = s.groups.Assign(s.keys, b.Len)
	}
	for len(s.best) < top*max(s.groups.Keys.Len, 1) {
		s.best = append(s.best, math.MaxUint64)
	}
	n := 0
	for i, word := range s.words {
		best := s.best[int(ids[i])*top:][:top]
		if word > best[top-1] {
			continue
		}
		if at, found := slices.BinarySearch(best, word); !found || !s.Dense {
			copy(best[at+1:], best[at:])
			best[at] = word
		}
		s.rows[n] = uint32(i)
		n++
	}
	s.seen += b.Len
	s.passed += n
	return s.rows[:n]
}
