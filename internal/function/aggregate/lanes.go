package aggregate

import (
	"github.com/gsql/gsql/internal/value/decimal"
)

// With few groups, most rows would wait for the row before to store the same state. So rows
// take turns at four copies of each state. A copy is one word: a count below a sum of small values.

const (
	lanes      = 4
	laneGroups = 32
	countBits  = 13
	// smallBits is what a value may take, beside its sign, so that no copy overflows.
	smallBits = 63 - 2*countBits
)

type laneTotals [laneGroups][lanes]int64

// inLanes reports whether n rows of that many groups are quicker to add in lanes, and few enough to count there.
func inLanes(groups, n int) bool {
	const rowsPerGroup = 16
	return groups <= laneGroups && n >= rowsPerGroup*groups && n < 1<<countBits
}

// add returns the value moved up so that, if it is small, it has no bit above smallBits.
func (t *laneTotals) add(group uint32, lane int, value int64) (raised int64) {
	t[group%laneGroups][lane&(lanes-1)] += value<<countBits + 1
	return value + 1<<smallBits
}

func hasLarge(raised int64) bool { return raised>>(smallBits+1) != 0 }

func (t *laneTotals) of(group int) (sum decimal.Int128, count int64) {
	all := t[group][0] + t[group][1] + t[group][2] + t[group][3]
	return decimal.FromInt64(all >> countBits), all & (1<<countBits - 1)
}

// addInLanes reports false, with nothing added, if a value is too large.
func (a *narrowTotals[T]) addInLanes(groups []uint32, values []T) bool {
	var t laneTotals
	values = values[:len(groups)]
	i, raised := 0, int64(0)
	for ; i+lanes <= len(groups); i += lanes {
		g, v := groups[i:i+lanes:i+lanes], values[i:i+lanes:i+lanes]
		raised |= t.add(g[0], 0, int64(v[0]))
		raised |= t.add(g[1], 1, int64(v[1]))
		raised |= t.add(g[2], 2, int64(v[2]))
		raised |= t.add(g[3], 3, int64(v[3]))
	}
	for ; i < len(groups); i++ {
		raised |= t.add(groups[i], 0, int64(values[i]))
	}
	a.hadLarge = hasLarge(raised)
	for g := 0; !a.hadLarge && g < len(a.states); g++ {
		sum, count := t.of(g)
		a.add(uint32(g), sum)
		a.states[g].count += count
	}
	return !a.hadLarge
}

// addInLanes reports false, with nothing added, if a value is too large.
func (a *wideTotals) addInLanes(groups []uint32, values []decimal.Int128) bool {
	var t laneTotals
	var raised, high int64
	values = values[:len(groups)]
	add := func(g uint32, lane int, value decimal.Int128) {
		raised |= t.add(g, lane, int64(value.Lo))
		high |= value.Hi ^ int64(value.Lo)>>63
	}
	i := 0
	for ; i+lanes <= len(groups); i += lanes {
		g, v := groups[i:i+lanes:i+lanes], values[i:i+lanes:i+lanes]
		add(g[0], 0, v[0])
		add(g[1], 1, v[1])
		add(g[2], 2, v[2])
		add(g[3], 3, v[3])
	}
	for ; i < len(groups); i++ {
		add(groups[i], 0, values[i])
	}
	a.hadLarge = hasLarge(raised) || high != 0
	for g := 0; !a.hadLarge && g < len(a.states); g++ {
		a.states[g] = a.states[g].plus(totalOf(t.of(g)))
	}
	return !a.hadLarge
}

func countInLanes(counts []int64, groups []uint32) {
	var t laneTotals
	for i, g := range groups {
		t.add(g, i, 0)
	}
	for g := range counts {
		_, count := t.of(g)
		counts[g] += count
	}
}
