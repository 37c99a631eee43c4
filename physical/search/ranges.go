package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/sorting"
	"github.com/gsql/gsql/physical/threads"
)

// Bound is one comparison between the sides.
type Bound struct {
	Values *vector.Vector // of the build side, flat
	// IsLow is set if the build side's value must be at most the probe side's, and otherwise it must be at least that.
	IsLow bool
	// BuildNullPasses and ProbeNullPasses are set where a NULL stands for no bound.
	BuildNullPasses, ProbeNullPasses bool
}

// axis turns the values of a bound into words that keep their order, though different values may share a word.
type axis struct {
	Bound
	descending bool
	texts      []string // the build side's, sorted; a string's word is its rank among them
}

func newAxis(b Bound, descending bool) *axis {
	a := &axis{Bound: b, descending: descending}
	if b.Values.Type.Width() == 0 {
		for row := 1; row < b.Values.Len; row++ {
			a.texts = append(a.texts, b.Values.Text(row))
		}
		slices.Sort(a.texts)
		a.texts = slices.Compact(a.texts)
	}
	return a
}

// nullFails reports whether no NULL of either side can match. Otherwise one may, if the other side's value is NULL too.
func (a *axis) nullFails() bool { return !a.BuildNullPasses && !a.ProbeNullPasses }

// words stores the word of each row of v. A NULL gets the greatest word or else the least.
func (a *axis) words(words []uint64, v *vector.Vector, all []uint32, nullIsGreatest bool) {
	if v.Type.Width() > 0 {
		sorting.Words(words, v, all, 0, a.descending)
	} else {
		for row := range all {
			rank, found := slices.BinarySearch(a.texts, v.Text(row))
			words[row] = uint64(2*rank + vector.Bit(found))
			if a.descending {
				words[row] = ^words[row]
			}
		}
	}
	for row, isNull := range v.Nulls {
		if isNull {
			words[row] = -uint64(vector.Bit(nullIsGreatest))
		}
	}
}

// interval is a row of the build side.
type interval struct {
	low, high uint64
	row       uint32
}

// fanOut is how many entries one maximum stands for, on each level.
const fanOut = 16

// ranges holds each chain of the build side as intervals, sorted by their low ends. A search goes
// backwards from the last that starts early enough, past blocks in which all end too early.
type ranges struct {
	low, high *axis // high is nil if there is one bound

	starts, ends []uint32 // of a chain's entries, by its head
	rows         []uint32
	lows, highs  []uint64
	reach        []uint64   // the greatest high so far in the chain
	maxima       [][]uint64 // of highs, in blocks of fanOut, fanOut², …
}

// NewRanges indexes a build side whose rows with equal keys next chains. bounds are one, or two that differ in IsLow.
func NewRanges(bounds []Bound, next []uint32, parallel threads.Parallel) Index {
	// A first bound from the other end is a low one on an axis that runs backwards.
	descending := !bounds[0].IsLow
	ix := &ranges{low: newAxis(bounds[0], descending)}
	if len(bounds) > 1 {
		ix.high = newAxis(bounds[1], descending)
	}
	entries, heads := ix.gather(next)
	ix.rows = make([]uint32, len(entries))
	ix.lows = make([]uint64, len(entries))
	ix.highs = make([]uint64, len(entries))
	ix.reach = make([]uint64, len(entries))
	tasks := min(len(heads), 1+len(entries)>>16)
	parallel(tasks, func(task int) {
		for _, head := range heads[task*len(heads)/tasks : (task+1)*len(heads)/tasks] {
			ix.sortChain(entries, int(ix.starts[head]), int(ix.ends[head]))
		}
	})
	for level := ix.highs; len(level) >= fanOut; {
		var above []uint64
		for block := range slices.Chunk(level, fanOut) {
			above = append(above, slices.Max(block))
		}
		ix.maxima = append(ix.maxima, above)
		level = above
	}
	return ix
}

// gather lists the rows that can match, chain by chain, and the heads of the chains.
func (ix *ranges) gather(next []uint32) (entries []interval, heads []uint32) {
	n := len(next)
	all := vector.Sequence(nil, 0, n)
	lows, highs := make([]uint64, n), slices.Repeat([]uint64{math.MaxUint64}, n)
	ix.low.words(lows, ix.low.Values, all, !ix.low.BuildNullPasses)
	if ix.high != nil {
		ix.high.words(highs, ix.high.Values, all, ix.high.BuildNullPasses)
	}
	fails := func(a *axis, row uint32) bool { return a != nil && a.nullFails() && a.Values.IsNull(int(row)) }
	ix.starts, ix.ends = make([]uint32, n), make([]uint32, n)
	entries = make([]interval, 0, n)
	for index, head := range headsOf(next, n) {
		if head == 0 || int(head) != index {
			continue
		}
		heads = append(heads, head)
		ix.starts[head] = uint32(len(entries))
		for row := head; row != 0; row = next[row] {
			if !fails(ix.low, row) && !fails(ix.high, row) {
				entries = append(entries, interval{lows[row], highs[row], row})
			}
		}
		ix.ends[head] = uint32(len(entries))
	}
	return entries, heads
}

func (ix *ranges) sortChain(entries []interval, start, end int) {
	slices.SortFunc(entries[start:end], func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	var reach uint64
	for i := start; i < end; i++ {
		reach = max(reach, entries[i].high)
		ix.rows[i], ix.lows[i], ix.highs[i], ix.reach[i] = entries[i].row, entries[i].low, entries[i].high, reach
	}
}

func (ix *ranges) Size() int64 {
	return int64(8*len(ix.starts) + 29*len(ix.rows) + 16*len(ix.low.texts))
}

func (ix *ranges) NewCursor() Cursor { return &rangeCursor{ranges: ix} }

// rangeCursor has, for each probe row, the entries [floors, positions) left to look at, and the high that they need.
type rangeCursor struct {
	*ranges
	all, floors, positions []uint32
	latest, needed         []uint64
}

func (c *rangeCursor) Start(first []uint32, values []*vector.Vector) {
	n := len(first)
	c.all = vector.Sequence(c.all, 0, n)
	c.floors, c.positions = vector.Resized(c.floors, n), vector.Resized(c.positions, n)
	c.latest, c.needed = vector.Resized(c.latest, n), vector.Extended(c.needed[:0], n)
	c.low.words(c.latest, values[0], c.all, c.low.ProbeNullPasses)
	if c.low.nullFails() {
		hashtable.ForgetNulls(first, values[0])
	}
	if c.high != nil {
		c.high.words(c.needed, values[1], c.all, !c.high.ProbeNullPasses)
		if c.high.nullFails() {
			hashtable.ForgetNulls(first, values[1])
		}
	}
	for probe, head := range first {
		floor := c.starts[head]
		position := floor + countAtMost(c.lows[floor:c.ends[head]], c.latest[probe])
		c.floors[probe], c.positions[probe] = floor, position
		if position == floor || c.reach[position-1] < c.needed[probe] {
			first[probe] = 0
		}
	}
}

// countAtMost is a binary search without a branch to mispredict.
func countAtMost(sorted []uint64, word uint64) uint32 {
	if len(sorted) == 0 {
		return 0
	}
	base := 0
	for left := len(sorted); left > 1; left -= left / 2 {
		base += left / 2 & -vector.Bit(sorted[base+left/2] <= word)
	}
	return uint32(base + vector.Bit(sorted[base] <= word))
}

func (c *rangeCursor) Take(probe uint32, candidates []uint32) (n int, more bool) {
	floor, position, needed := int(c.floors[probe]), int(c.positions[probe]), c.needed[probe]
	for position > floor && c.reach[position-1] >= needed {
		switch {
		case c.highs[position-1] < needed:
			position -= c.tooLowBefore(position, needed)
		case n == len(candidates):
			c.positions[probe] = uint32(position)
			return n, true
		default:
			position--
			candidates[n] = c.rows[position]
			n++
		}
	}
	return n, false
}

// tooLowBefore returns how many entries before a position are known to end too early. The nearest does.
func (ix *ranges) tooLowBefore(position int, needed uint64) int {
	block := 1
	for _, level := range ix.maxima {
		if position%fanOut != 0 || level[position/fanOut-1] >= needed {
			break
		}
		position /= fanOut
		block *= fanOut
	}
	return block
}
