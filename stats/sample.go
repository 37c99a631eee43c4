package stats

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// MostCommon is how many common values of a column are kept.
const MostCommon = 10

// largestSample bounds the rows that one call of Add looks at.
const largestSample = 1 << 14

// Sample gathers some values of a column, to describe all of them.
type Sample struct {
	of                 *types.Type
	rows, nulls, bytes float64
	runs               float64 // of equal values in neighbouring rows
	counts             map[any]occurrences
	seen               Range
}

type occurrences struct{ rows, runs float64 }

// NewSample returns an empty sample of a column of the type.
func NewSample(t *types.Type) *Sample { return &Sample{of: t, counts: map[any]occurrences{}} }

// Add takes in the values of v. Nested ones are left out.
func (s *Sample) Add(v *vector.Vector) {
	if s.of.IsNested() || !s.of.Orderable() {
		return
	}
	var previous any
	for i := 0; i < v.Len; i += 1 + v.Len/largestSample {
		s.rows++
		value := v.Value(i)
		if value == nil {
			s.nulls++
			continue
		}
		if text, ok := value.(string); ok {
			s.bytes += float64(len(text))
		}
		startsRun := float64(vector.Bit(value != previous))
		previous = value
		s.runs += startsRun
		count := s.counts[value]
		s.counts[value] = occurrences{rows: count.rows + 1, runs: count.runs + startsRun}
		if s.seen.Min == nil || vector.CompareValues(value, s.seen.Min) < 0 {
			s.seen.Min = value
		}
		if vector.CompareValues(value, s.seen.Max) > 0 {
			s.seen.Max = value
		}
	}
}

// Column describes the whole column, which has that many rows.
func (s *Sample) Column(rows float64) Column {
	if s.rows == 0 {
		return Column{}
	}
	c := Column{Nulls: s.nulls / s.rows, Width: float64(max(s.of.Width(), OffsetWidth)) + s.bytes/s.rows}
	if s.rows >= rows {
		c.Range = s.seen
	}
	c.Common = s.mostCommon()
	c.Distinct = s.distinct(rows * (1 - c.Nulls))
	return c
}

// distinct estimates from runs where there are enough. A sample is of neighbouring rows, so a value
// that repeats only among them, as an order's number does in its lines, is as rare as one that comes once.
func (s *Sample) distinct(rows float64) float64 {
	const fewestRuns = 32
	var inOneRow, inOneRun float64
	for _, count := range s.counts {
		inOneRow += float64(vector.Bit(count.rows == 1))
		inOneRun += float64(vector.Bit(count.runs == 1))
	}
	seen, sampled := float64(len(s.counts)), s.rows-s.nulls
	if s.runs < fewestRuns {
		return DistinctFromSample(seen, inOneRow, sampled, rows)
	}
	return DistinctFromSample(seen, inOneRun, s.runs, rows*s.runs/sampled)
}

// mostCommon keeps only the leaders, as sorting all values would take longer than sampling them.
func (s *Sample) mostCommon() (common []Frequency) {
	order := func(a, b Frequency) int {
		if a.Share != b.Share {
			return cmp.Compare(b.Share, a.Share)
		}
		return vector.CompareValues(a.Value, b.Value)
	}
	for value, count := range s.counts {
		f := Frequency{Value: value, Share: count.rows / s.rows}
		if count.rows <= 1 || len(common) == MostCommon && order(f, common[MostCommon-1]) > 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(common, f, order)
		common = slices.Insert(common, at, f)
		common = common[:min(len(common), MostCommon)]
	}
	return common
}
