package stats

import (
	"cmp"
	"hash/maphash"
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
	seen               Range
	counts             []occurrences
	// places finds a value's count by its hash. Two values that share 64 bits would only blur an estimate.
	places map[uint64]int
}

type occurrences struct {
	value      any // nil until it comes again, as most never do
	rows, runs float64
}

var hashSeed = maphash.MakeSeed()

// NewSample returns an empty sample of a column of the type.
func NewSample(t *types.Type) *Sample { return &Sample{of: t, places: map[uint64]int{}} }

// Add takes in the values of v. Nested ones are left out.
func (s *Sample) Add(v *vector.Vector) {
	if s.of.IsNested() || !s.of.Orderable() {
		return
	}
	var key []byte
	previous, least, greatest := -1, -1, -1
	for i := 0; i < v.Len; i += 1 + v.Len/largestSample {
		s.rows++
		if v.IsNull(i) {
			s.nulls++
			continue
		}
		if flat, at := v.Entry(i); s.of.Storage() == types.StoreBytes {
			s.bytes += float64(len(flat.Bytes(at)))
		}
		key = vector.AppendKey(key[:0], v, i)
		place := s.place(key)
		count := &s.counts[place]
		count.rows++
		if count.rows == 2 {
			count.value = v.Value(i)
		}
		if place != previous {
			count.runs++
			s.runs++
		}
		previous = place
		if count.rows == 1 && (least < 0 || vector.Compare(v, i, v, least) < 0) {
			least = i
		}
		if count.rows == 1 && (greatest < 0 || vector.Compare(v, i, v, greatest) > 0) {
			greatest = i
		}
	}
	if least >= 0 {
		s.widen(v.Value(least), v.Value(greatest))
	}
}

// place returns where a value is counted, and makes room for a new one.
func (s *Sample) place(key []byte) int {
	hash := maphash.Bytes(hashSeed, key)
	place, known := s.places[hash]
	if !known {
		place = len(s.counts)
		s.places[hash] = place
		s.counts = append(s.counts, occurrences{})
	}
	return place
}

func (s *Sample) widen(least, greatest any) {
	if s.seen.Min == nil || vector.CompareValues(least, s.seen.Min) < 0 {
		s.seen.Min = least
	}
	if vector.CompareValues(greatest, s.seen.Max) > 0 {
		s.seen.Max = greatest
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
	for _, count := range s.counts {
		f := Frequency{Value: count.value, Share: count.rows / s.rows}
		if count.rows <= 1 || len(common) == MostCommon && order(f, common[MostCommon-1]) > 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(common, f, order)
		common = slices.Insert(common, at, f)
		common = common[:min(len(common), MostCommon)]
	}
	return common
}
