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
	counts             map[any]float64
	seen               Range
}

// NewSample returns an empty sample of a column of the type.
func NewSample(t *types.Type) *Sample { return &Sample{of: t, counts: map[any]float64{}} }

// Add takes in the values of v. Nested ones are left out.
func (s *Sample) Add(v *vector.Vector) {
	if s.of.IsNested() || !s.of.Orderable() {
		return
	}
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
		s.counts[value]++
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
	once := 0.0
	for value, n := range s.counts {
		if n == 1 {
			once++
		} else {
			c.Common = append(c.Common, Frequency{Value: value, Share: n / s.rows})
		}
	}
	slices.SortFunc(c.Common, func(a, b Frequency) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), vector.CompareValues(a.Value, b.Value))
	})
	c.Common = c.Common[:min(len(c.Common), MostCommon)]
	c.Distinct = DistinctFromSample(float64(len(s.counts)), once, s.rows-s.nulls, rows*(1-c.Nulls))
	return c
}
